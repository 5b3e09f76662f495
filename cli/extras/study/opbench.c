#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/extras/jobs/jobs.h"
#include "cli/extras/study/commands.h"
#include "driver/workload/table/table.h"
#include "extras/jobs/list.h"
#include "extras/study/operations.h"
#include "extras/study/summary.h"
#include "tuner/resolve/workloads.h"

enum { INIT = 1, RESET = 2, STEP = 4, OBSERVATIONS = 8, ALL = 15 };

typedef struct {
    const cli_args *args;
    cli_setup setup;
    tr_buffer chosen; /* Of const tr_workload *, into the setup's. */
    cJSON *observations;
    tr_path folder;
    size_t shard_count;
    tr_operation_shard common; /* Of the operation that is being timed. */
    char op[64];
    bool failed;
} session;

/* Takes `quota` distinct workloads at random, or cycles through a table that has too few. */
static void choose_from(session *self, size_t first, size_t end, uint64_t quota) {
    const tr_workload *all = TR_ITEMS(self->setup.workloads, tr_workload);
    tr_random random = {(uint64_t)self->args->number[OPT_SEED]};
    const size_t size = end - first;
    for (uint64_t i = 0, wanted = quota; wanted > 0; i++) {
        if (size > quota && tr_random_next(&random) % (size - i) >= wanted) continue;
        const tr_workload *workload = &all[first + i % size];
        tr_buffer_append(&self->chosen, &workload, sizeof(tr_workload *));
        wanted--;
    }
}

static int compare_chosen(const void *a, const void *b) {
    const tr_workload *x = *(const tr_workload *const *)a, *y = *(const tr_workload *const *)b;
    const int order = strcmp(x->name, y->name);
    return order ? order : (x > y) - (x < y);
}

static tr_status choose_workloads(session *self, tr_error *err) {
    const cli_args *args = self->args;
    tr_buffer ends = {0};
    tr_built_in_table table;
    tr_status status = TR_OK;
    for (size_t i = 0;
         !status && (args->operand_count ? i < args->operand_count : tr_table_built_in(i, &table));
         i++) {
        status = tr_resolve_workloads(args->operand_count ? args->operands[i] : table.name,
                                      &cli_notes, &self->setup.workloads, err);
        tr_buffer_append(&ends, &(size_t){TR_LENGTH(self->setup.workloads, tr_workload)},
                         sizeof(size_t));
    }
    const size_t sets = TR_LENGTH(ends, size_t);
    for (size_t i = 0; !status && i < sets; i++)
        choose_from(
            self, i ? TR_ITEMS(ends, size_t)[i - 1] : 0, TR_ITEMS(ends, size_t)[i],
            tr_ceil_div((uint64_t)TR_MIN(args->number[OPT_N], args->number[OPT_NUM_BENCHMARKS]),
                        sets));
    tr_buffer_free(&ends);
    TR_TRY(status);
    if (self->chosen.failed || !self->chosen.size) return TR_NO_MEMORY(err);
    qsort(self->chosen.data, TR_LENGTH(self->chosen, tr_workload *), sizeof(tr_workload *),
          compare_chosen);
    return TR_OK;
}

static tr_status save_workloads(const session *self, tr_error *err) {
    tr_path path;
    tr_buffer text = {0};
    TR_TRY(tr_path_format(&path, err, "%s/benchmarks.txt", self->folder.text));
    TR_EACH (const tr_workload *, workload, self->chosen)
        tr_buffer_printf(&text, "%s\n", (*workload)->name);
    return tr_file_save(path.text, &text, err);
}

/* Adds the observation named `typed`, or all of them if that is NULL. */
static tr_status add_observation(session *self, const char *typed, tr_error *err) {
    const tr_target *target = &self->setup.devices->target;
    bool found = !typed;
    const char *name;
    for (size_t i = 0; (name = tr_observation_at(target, i)); i++) {
        if (typed && !tr_text_same_name(typed, name)) continue;
        found = true;
        tr_list_add_once(self->observations, name);
    }
    if (found) return TR_OK;
    tr_known_names known = {.typed = typed};
    for (size_t i = 0; (name = tr_observation_at(target, i)); i++)
        tr_known_add(&known, name);
    return tr_known_refuse(&known, "observation", err);
}

static tr_status choose_observations(session *self, tr_error *err) {
    tr_status status = TR_OK;
    const cli_given *given;
    for (size_t i = 0; !status && (given = cli_nth(self->args, OPT_OBSERVATION_SPACES, i)); i++) {
        cJSON *names = tr_list_split(given->text);
        for (const cJSON *name = names->child; !status && name; name = name->next)
            status = add_observation(self, name->valuestring, err);
        cJSON_Delete(names);
    }
    return status || self->observations->child ? status : add_observation(self, NULL, err);
}

static void describe_job(void *context, size_t number, cJSON *job) {
    const session *self = context;
    tr_operation_shard shard = self->common;
    tr_path path;
    const uint64_t all = shard.operation == TR_TIME_INIT ? shard.times : shard.workload_count;
    const uint64_t first = all * number / self->shard_count,
                   end = all * (number + 1) / self->shard_count;
    (void)tr_path_format(&path, NULL, "%s/.%s-shard-%02zu.txt", self->folder.text, self->op,
                         number + 1);
    shard.path = path.text;
    if (shard.operation == TR_TIME_INIT) {
        shard.times = end - first;
    } else {
        shard.workloads += first;
        shard.workload_count = (size_t)(end - first);
        shard.first_seed += first;
    }
    tr_operation_describe(&shard, job);
}

static tr_status take_result(void *context, size_t number, tr_status status, const cJSON *result,
                             tr_error *err) {
    session *self = context;
    const uint64_t failures = tr_json_get_count(result, "failures");
    if (status) return TR_FAIL(err, status, "%s: %s", self->op, tr_json_get_text(result, "error"));
    if (failures)
        cli_say("error: %s failed %" PRIu64 " times in shard %zu: %s", self->op, failures,
                number + 1, tr_json_get_text(result, "fault"));
    self->failed = self->failed || failures;
    return TR_OK;
}

/* Gives the operation's shards that end in `from` the ending `to`. With NULL it removes them. */
static void rename_shards(const session *self, const char *from, const char *to) {
    DIR *folder = opendir(self->folder.text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        tr_path name;
        if (!tr_path_has_suffix(entry->d_name, from)) continue;
        const int length = (int)(strlen(entry->d_name) - strlen(from));
        (void)tr_path_format(&name, NULL, "%.*s", length, entry->d_name);
        if (tr_shard_op_length(name.text) != strlen(self->op) ||
            strncmp(name.text + 1, self->op, strlen(self->op)) != 0)
            continue;
        if (!to)
            unlinkat(dirfd(folder), entry->d_name, 0);
        else if (tr_path_format(&name, NULL, "%.*s%s", length, entry->d_name, to) == TR_OK)
            renameat(dirfd(folder), entry->d_name, dirfd(folder), name.text);
    }
    if (folder) closedir(folder);
}

static tr_status time_operation(session *self, tr_timed_operation operation, const char *name,
                                tr_error *err) {
    const cli_args *args = self->args;
    const size_t entries = operation == TR_TIME_INIT ? 0 : TR_LENGTH(self->chosen, tr_workload *);
    const uint64_t n = (uint64_t)args->number[OPT_N];
    snprintf(self->op, sizeof self->op, "%s:%s",
             operation == TR_TIME_OBSERVATION ? "observation" : "op", name);
    self->common = (tr_operation_shard){.spec = &self->setup.devices->spec,
                                        .operation = operation,
                                        .observation = name,
                                        .workloads = TR_ITEMS(self->chosen, const tr_workload *),
                                        .workload_count = entries,
                                        .first_seed = (uint64_t)args->number[OPT_SEED],
                                        .times = entries ? tr_ceil_div(n, entries) : n};
    self->shard_count = self->setup.devices->target.exclusive
                            ? 1
                            : (size_t)TR_MIN(cli_worker_count(args), entries ? entries : n);
    if (!args->text[OPT_QUIET]) cli_say("timing %s", self->op);
    /* An earlier run with more workers would otherwise count as a part of this one. */
    rename_shards(self, "", ".old");
    const tr_job_batch batch = {.kind = &tr_operation_job,
                                .job_count = self->shard_count,
                                .describe = describe_job,
                                .take = take_result,
                                .context = self};
    const tr_status status = cli_run_jobs(args, batch, err);
    const bool unwritten = status == TR_ERR_SYSTEM;
    if (unwritten) rename_shards(self, "", NULL);
    rename_shards(self, ".old", unwritten ? "" : NULL);
    return status;
}

static tr_status time_all(session *self, uint32_t parts, tr_error *err) {
    cli_args devices = *self->args;
    devices.operand_count = 0;
    if (devices.device_count > 1 || tr_farm_key_of(devices.devices[0]))
        return TR_FAIL(err, TR_ERR_INPUT, "opbench takes one device of this machine");
    if (parts != INIT) TR_TRY(choose_workloads(self, err));
    TR_TRY(cli_setup_tasks(&devices, &self->setup, err));
    TR_TRY(choose_observations(self, err));
    TR_TRY(tr_try_device(self->setup.devices, &cli_notes, err));
    TR_TRY(cli_make_outdir(self->args, TR_GROUP_OPERATIONS, &self->folder, err));
    if (parts != INIT) TR_TRY(save_workloads(self, err));
    if (parts & INIT) TR_TRY(time_operation(self, TR_TIME_INIT, "1:startup", err));
    if (parts & RESET) TR_TRY(time_operation(self, TR_TIME_RESET, "2:reset", err));
    if (parts & STEP) TR_TRY(time_operation(self, TR_TIME_STEP, "3:step", err));
    if (parts & STEP) TR_TRY(time_operation(self, TR_TIME_BATCHED_STEP, "3:step-batched", err));
    for (const cJSON *name = self->observations->child; (parts & OBSERVATIONS) && name;
         name = name->next)
        TR_TRY(time_operation(self, TR_TIME_OBSERVATION, name->valuestring, err));
    TR_TRY(cli_print_summary(self->args, (const char *[]){self->folder.text}, 1, err));
    return self->failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

static tr_status time_parts(const cli_args *args, uint32_t parts, tr_error *err) {
    session self = {.args = args, .observations = cJSON_CreateArray()};
    const tr_status status = time_all(&self, parts, err);
    cJSON_Delete(self.observations);
    tr_buffer_free(&self.chosen);
    cli_setup_free(&self.setup);
    return status;
}

static tr_status time_init(const cli_args *args, tr_error *err) {
    return time_parts(args, INIT, err);
}

static tr_status time_reset(const cli_args *args, tr_error *err) {
    return time_parts(args, RESET, err);
}

static tr_status time_step(const cli_args *args, tr_error *err) {
    return time_parts(args, STEP, err);
}

static tr_status time_observations(const cli_args *args, tr_error *err) {
    return time_parts(args, OBSERVATIONS, err);
}

static tr_status time_everything(const cli_args *args, tr_error *err) {
    return time_parts(args, ALL, err);
}

#define TIMING_OPTIONS RTL_OPTIONS, OPT_OUTDIR, OPT_N
#define ONE_DEVICE "rtl (default), sim, " CLI_BOARD_DEVICES ", " CLI_PROCESSOR_DEVICES
#define ON_WORKLOADS                                                                     \
    .usage = "[WORKLOAD...]", .max_operands = SIZE_MAX, .example = "lstm --n 50 -d sim", \
    .details =                                                                           \
        "Each WORKLOAD is one data set; without any, each built-in table is.\n" CLI_WORKLOAD_HELP

const cli_command cli_opbench_init = {.name = "opbench init",
                                      .usage = "",
                                      .summary = "Times opening and closing a device",
                                      .details = "Writes a line of seconds for each.",
                                      .example = "--n 1000 -d sim",
                                      .options = {TIMING_OPTIONS, OPT_ENV},
                                      .device_help = ONE_DEVICE,
                                      .run = time_init};
const cli_command cli_opbench_reset = {.name = "opbench reset",
                                       .summary = "Times making and loading a workload's tensors",
                                       ON_WORKLOADS,
                                       .options = {TIMING_OPTIONS, OPT_NUM_BENCHMARKS, OPT_ENV},
                                       .device_help = ONE_DEVICE,
                                       .run = time_reset};
const cli_command cli_opbench_step = {.name = "opbench step",
                                      .summary = "Times trials of random configs",
                                      ON_WORKLOADS,
                                      .options = {TIMING_OPTIONS, OPT_NUM_BENCHMARKS, OPT_ENV},
                                      .device_help = ONE_DEVICE,
                                      .run = time_step};
const cli_command cli_opbench_observations = {
    .name = "opbench observations",
    .summary = "Times each observation of random configs",
    ON_WORKLOADS,
    .options = {TIMING_OPTIONS, OPT_NUM_BENCHMARKS, OPT_ENV, OPT_OBSERVATION_SPACES},
    .device_help = ONE_DEVICE,
    .run = time_observations};
const cli_command cli_opbench_run = {
    .name = "opbench run",
    .summary = "Times all of these",
    ON_WORKLOADS,
    .options = {TIMING_OPTIONS, OPT_NUM_BENCHMARKS, OPT_ENV, OPT_OBSERVATION_SPACES},
    .device_help = ONE_DEVICE,
    .run = time_everything};
