#include "extras/study/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/known_names.h"
#include "base/process.h"
#include "base/text.h"
#include "driver/backend/accelerator/streams.h"
#include "tuner/search/task_search.h"
#include "tuner/worker.h"

tr_status tr_objective_find(const char *name, tr_objective *objective, tr_error *err) {
    static const struct {
        const char *name;
        tr_objective objective;
    } names[] = {{"cycles", TR_OBJECTIVE_CYCLES},        {"time", TR_OBJECTIVE_CYCLES},
                 {"obj_size", TR_OBJECTIVE_CODE_BYTES},  {"size", TR_OBJECTIVE_CODE_BYTES},
                 {"code_size", TR_OBJECTIVE_CODE_BYTES}, {"asm_size", TR_OBJECTIVE_TEXT_BYTES}};
    for (size_t i = 0; i < TR_COUNT(names); i++) {
        *objective = names[i].objective;
        if (tr_text_same_name(name, names[i].name)) return TR_OK;
    }
    static const char *const listed[] = {"cycles", "obj_size", "asm_size"};
    return tr_refuse_name("objective", name, listed, TR_COUNT(listed), err);
}

tr_status tr_compared_search_check(const tr_compared_search *search, const tr_target *target,
                                   tr_error *err) {
    if (search->objective == TR_OBJECTIVE_CYCLES)
        return tr_repeats_check(target, search->repeats, err);
    if (!tr_target_is_accelerator(target))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s has no instruction streams, so its only objective is cycles",
                       search->spec->uri);
    if (search->strategy == &tr_strategy_model)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "the search `model` ranks by time, so its only objective is cycles");
    return TR_OK;
}

void tr_compared_search_describe(const tr_compared_search *search, cJSON *job) {
    tr_job_add_device(job, search->spec, &search->access);
    tr_job_add_workload(job, search->workload);
    const tr_job trial = {
        .workload = *search->workload, .seed = search->spec->seed, .repeats = search->repeats};
    cJSON_AddItemToObject(job, "trial", tr_job_to_json(&trial));
    cJSON_AddStringToObject(job, "search", search->strategy->name);
    tr_json_add_count(job, "objective", search->objective);
    tr_json_add_count(job, "seed", search->seed);
    tr_json_add_count(job, "budget", search->budget);
    tr_json_add_count(job, "max_range", search->max_range);
    tr_json_add_count(job, "population", search->population);
    cJSON_AddBoolToObject(job, "blind", search->blind);
}

typedef struct {
    const cJSON *job;
    cJSON *result;
    tr_objective objective;
    tr_resolved_device device;
    tr_task task;
    tr_buffer legal;
    tr_job trial_job;
    tr_pool *pool;
} searcher;

typedef struct {
    double size; /* 0 if the config failed. */
    double cost; /* The cost that is reported to the search. */
} score;

static tr_status try_on_device(searcher *self, uint64_t index, score *got, tr_error *err) {
    tr_trial trial;
    self->trial_job.index = index;
    TR_TRY(tr_pool_submit(self->pool, &self->trial_job, err));
    TR_TRY(tr_pool_await(self->pool, NULL, &trial, err));
    *got = (score){0, TR_FAILED_COST};
    if (trial.error_number) {
        tr_error_locate(&trial.error, TR_ERR_DEVICE, "index %" PRIu64, index);
        if (!tr_json_get(self->result, "fault"))
            cJSON_AddStringToObject(self->result, "fault", trial.error.text);
        return TR_OK;
    }
    got->cost = tr_trial_seconds(&trial);
    got->size = self->task.target.host_timed ? ceil(1e9 * got->cost) : (double)trial.report.cycles;
    return TR_OK;
}

static tr_status measure(searcher *self, uint64_t index, score *got, tr_error *err) {
    if (self->objective == TR_OBJECTIVE_CYCLES) return try_on_device(self, index, got, err);
    const tr_config config = tr_space_config(&self->task.space, index);
    tr_code_size code = {0};
    tr_buffer text = {0};
    const tr_status status = self->objective == TR_OBJECTIVE_CODE_BYTES
                                 ? tr_code_measure(&self->task, &config, &code, err)
                                 : tr_code_list(&self->task, &config, &text, err);
    got->size = got->cost = (double)(code.code_bytes + text.size);
    tr_buffer_free(&text);
    return status;
}

static void keep_in_range(searcher *self, uint64_t max_range) {
    const tr_space *space = &self->task.space;
    uint64_t *all = TR_ITEMS(self->legal, uint64_t);
    size_t kept = 0;
    for (size_t i = 0; i < TR_LENGTH(self->legal, uint64_t); i++) {
        bool inside = true;
        uint64_t index = all[i];
        for (uint32_t k = 0; k < space->knob_count; index /= space->knobs[k++].count)
            inside = inside && index % space->knobs[k].count < max_range;
        if (inside) all[kept++] = all[i];
    }
    tr_buffer_truncate(&self->legal, kept * sizeof *all);
}

/* A code size comes from the compiler, so a new best is also run to check that it is correct. */
static tr_status run_trials(searcher *self, const tr_strategy *strategy, void *search,
                            tr_error *err) {
    cJSON *curve = cJSON_AddArrayToObject(self->result, "curve");
    double best = INFINITY;
    uint64_t trials = 0;
    for (; trials < tr_json_get_count(self->job, "budget"); trials++) {
        size_t position;
        score got, check = {1, 1};
        TR_TRY(strategy->propose(search, &position, err));
        if (position == TR_NO_PROPOSAL) break;
        const uint64_t index = TR_ITEMS(self->legal, uint64_t)[position];
        TR_TRY(measure(self, index, &got, err));
        if (self->objective != TR_OBJECTIVE_CYCLES && got.size < best)
            TR_TRY(try_on_device(self, index, &check, err));
        if (check.size == 0) got = check;
        if (strategy->observe) strategy->observe(search, position, got.cost);
        if (got.size == 0 || got.size >= best) continue;
        best = got.size;
        cJSON_AddItemToArray(
            curve, cJSON_CreateDoubleArray((const double[]){(double)trials + 1, best}, 2));
    }
    tr_json_add_count(self->result, "trials", trials);
    if (isfinite(best)) cJSON_AddNumberToObject(self->result, "size", best);
    return TR_OK;
}

static tr_status search(searcher *self, tr_error *err) {
    const tr_strategy *strategy;
    TR_TRY(tr_strategy_find(tr_json_get_text(self->job, "search"), &strategy, err));
    TR_TRY(tr_task_list_legal(&self->task, &self->legal, err));
    keep_in_range(self, tr_json_get_count(self->job, "max_range"));
    if (self->legal.size == 0)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "no legal config lies within --max_range");
    tr_search_input input = tr_task_search_input(&self->task, &self->legal);
    input.seed = tr_json_get_count(self->job, "seed");
    input.trials = tr_json_get_count(self->job, "budget");
    input.population = (uint32_t)tr_json_get_count(self->job, "population");
    if (self->objective != TR_OBJECTIVE_CYCLES || cJSON_IsTrue(tr_json_get(self->job, "blind")))
        input.guess = NULL;
    void *state;
    TR_TRY(strategy->open(&input, &state, err));
    const tr_status status = run_trials(self, strategy, state, err);
    strategy->close(state);
    return status;
}

static tr_status measure_baseline(searcher *self, tr_error *err) {
    tr_config config;
    score got;
    TR_TRY(tr_task_default_config(&self->task, &config, err));
    TR_TRY(measure(self, tr_space_index(&self->task.space, &config), &got, err));
    if (got.size == 0)
        return TR_FAIL(err, TR_ERR_DEVICE, "the baseline failed: %s",
                       tr_json_get_text(self->result, "fault"));
    cJSON_AddNumberToObject(self->result, "baseline_size", got.size);
    return TR_OK;
}

static tr_status open_and_search(searcher *self, tr_error *err) {
    tr_path program;
    TR_TRY(tr_process_own_path(&program, err));
    TR_TRY(tr_job_read_device(self->job, &self->device, err));
    TR_TRY(tr_job_read_task(self->job, &self->device.target, &self->task, err));
    TR_TRY(tr_job_from_json(tr_json_get(self->job, "trial"), &self->trial_job, err));
    self->trial_job.build = self->task.target.build;
    const char *const command[] = {program.text, TR_WORKER_COMMAND, NULL};
    const tr_pool_options one_worker = {.command = command, .jobs = 1};
    TR_TRY(tr_resolve_pool(&self->device, 1, &one_worker, &self->pool, err));
    tr_status status = measure_baseline(self, err);
    if (!status) status = search(self, err);
    tr_pool_close(self->pool);
    return status;
}

static tr_status run(const cJSON *job, cJSON *result, tr_error *err) {
    searcher self = {job, result, .objective = (tr_objective)tr_json_get_count(job, "objective")};
    const tr_status status = open_and_search(&self, err);
    tr_buffer_free(&self.legal);
    free(self.device.offer);
    return status;
}

const tr_job_kind tr_comparison_job = {"search", run};
