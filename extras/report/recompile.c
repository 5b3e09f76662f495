#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "driver/backend/accelerator/streams.h"
#include "driver/workload/keys/keys.h"
#include "extras/report/readers.h"
#include "extras/report/timeline.h"
#include "isa/hw_file.h"
#include "sim/timing/roofline.h"
#include "sim/timing/timing.h"

enum { MOST_COMPILED = 200 };

typedef struct {
    tr_timeline *timeline;
    double offset; /* The cycles of earlier slices. */
} recorder;

static void record_insn(void *context, const tr_timed_insn *timed) {
    const recorder *self = context;
    tr_timeline_add(self->timeline, tr_insn_kind(timed->insn).text,
                    self->offset + (double)timed->start, self->offset + (double)timed->end);
}

static tr_status fill_timeline(const tr_slices *slices, tr_timeline *timeline, tr_error *err) {
    recorder self = {timeline, 0};
    for (size_t slice = 0; slice < tr_slice_count(slices); slice++) {
        const tr_stream stream = tr_slice_stream(slices, slice);
        uint64_t cycles;
        TR_TRY(tr_timing_predict(&stream, &(tr_timing_observer){record_insn, &self}, &cycles, err));
        self.offset += (double)cycles;
    }
    return TR_OK;
}

static tr_status explain(const tr_task *task, const tr_slices *slices, tr_breakdown *breakdown,
                         tr_error *err) {
    const tr_hw *hw = &task->target.hw;
    tr_causes sum;
    TR_TRY(tr_code_explain_slices(slices, &sum, err));
    *breakdown = (tr_breakdown){.cycles = (double)sum.cycles,
                                .useful_macs = (double)tr_workload_useful_macs(&task->workload),
                                .read_bytes = (double)sum.insn_bytes,
                                .written_bytes = (double)sum.bytes[TR_MEM_OUT],
                                .multipliers = (double)tr_hw_multipliers(hw),
                                .bus_bytes = tr_hw_bus_bytes(hw),
                                .hertz = hw->clock_mhz * 1e6,
                                .bound = {tr_memory_bytes_per_cycle(hw), tr_memory_is_shared(hw),
                                          (double)sum.limits[sum.roofline], sum.roofline}};
    for (tr_memory memory = 0; memory < TR_MEM_OUT; memory++)
        breakdown->read_bytes += (double)sum.bytes[memory];
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        breakdown->by_cause[cause] = (double)sum.by_cause[cause];
    return TR_OK;
}

/* A trace's title names the hardware only if --hw chose it. */
static bool is_trace_of(const tr_timeline *timeline, const tr_report_result *result) {
    char plain[512], named[600];
    snprintf(plain, sizeof plain, "%s on %s", result->name, result->device);
    snprintf(named, sizeof named, "%s (%s)", plain, result->hardware);
    return timeline->measured == 0 &&
           (strcmp(timeline->title, plain) == 0 || strcmp(timeline->title, named) == 0);
}

static tr_status add_timeline(tr_report_data *data, const tr_report_result *result,
                              const tr_slices *slices, double cycles, tr_error *err) {
    char title[512];
    snprintf(title, sizeof title, "%s on %s", *result->variant ? result->variant : result->name,
             tr_report_column_at(data, result->column)->title);
    tr_timeline timeline = {.title = tr_report_intern(data, title),
                            .cycles = cycles,
                            .measured = result->cycles > 0 ? result->cycles : 0};
    /* A trace ends with its last instruction, just before the run does. */
    TR_EACH (const tr_timeline, traced, data->timelines)
        if (is_trace_of(traced, result) && fabs(traced->cycles - cycles) <= 2) return TR_OK;
    TR_TRY(fill_timeline(slices, &timeline, err));
    return tr_buffer_add(&data->timelines, &timeline, sizeof timeline, err);
}

static tr_status recompile(tr_report_data *data, tr_report_result *result, const tr_hw *hw,
                           tr_error *err) {
    const tr_device_spec spec = {.uri = tr_port_sim.name, .hw = *hw, .portable = result->portable};
    tr_target target;
    TR_TRY(tr_target_describe(&spec, &target, err));
    tr_workload workload;
    tr_task task;
    tr_config config;
    TR_TRY(tr_workload_parse(result->shape, &workload, err));
    tr_task_init(&task, &target, &workload);
    TR_TRY(tr_config_parse(&task.space, result->knobs, &config, err));
    TR_TRY(tr_task_check(&task, &config, err));
    tr_slices slices = {0};
    tr_breakdown breakdown = {0};
    tr_status status = tr_accelerator_compile(&task, &config, &slices, err);
    if (!status) status = explain(&task, &slices, &breakdown, err);
    if (!status) status = add_timeline(data, result, &slices, breakdown.cycles, err);
    /* The row's own breakdown is preferred, since it comes from the build that ran. */
    if (!status && !(result->breakdown.cycles > 0 && result->breakdown.hertz > 0))
        result->breakdown = breakdown;
    if (!status && result->breakdown.bound.least_cycles == 0)
        result->breakdown.bound = breakdown.bound;
    tr_slices_free(&slices);
    return status;
}

static const tr_hw *find_machine(const tr_buffer *machines, const char *fingerprint) {
    TR_EACH (const tr_hw, hw, *machines)
        if (tr_hw_has_fingerprint(hw, fingerprint)) return hw;
    return NULL;
}

static const char *why_not_compilable(const tr_report_result *result, const tr_hw *hw) {
    static const char no_cycles[] = "the timing model is for accelerators only";
    if (result->foreign) return "the log is another tool's";
    if (result->is_network && result->breakdown.cycles > 0)
        return "for a network, add the file from run --trace";
    if (result->is_network)
        return result->cycles >= 0 ? "for a network, give run --explain --json, and --trace"
                                   : no_cycles;
    if (!*result->shape || !*result->knobs || !*result->fingerprint)
        return "the input lacks the shape, config or fingerprint";
    if (hw) return NULL;
    return result->cycles > 0 ? "the hardware is unknown; name its config with --hw" : no_cycles;
}

static int slowest_first(const void *left, const void *right) {
    const tr_report_result *a = *(tr_report_result *const *)left,
                           *b = *(tr_report_result *const *)right;
    if (a->seconds != b->seconds) return a->seconds > b->seconds ? -1 : 1;
    return (a > b) - (a < b);
}

static tr_status recompile_slowest(tr_report_data *data, const tr_buffer *machines,
                                   const tr_buffer *queue, tr_error *err) {
    tr_report_result **results = TR_ITEMS(*queue, tr_report_result *);
    const size_t count = TR_LENGTH(*queue, tr_report_result *);
    if (count) qsort(results, count, sizeof(tr_report_result *), slowest_first);
    for (size_t i = 0; i < count; i++) {
        tr_error why = {"only the slowest results are compiled again"};
        const tr_hw *hw = find_machine(machines, results[i]->fingerprint);
        const tr_status status =
            i < MOST_COMPILED ? recompile(data, results[i], hw, &why) : TR_ERR_ILLEGAL;
        if (status == TR_ERR_SYSTEM) return TR_FAIL(err, status, "%s", why.text);
        if (status) results[i]->unexplained = tr_report_intern(data, why.text);
    }
    return TR_OK;
}

/* A name such as "LOG_BLOCK=5" is the config itself. A name must not make the report open a file.
 */
static void add_named_by_keys(const tr_report_data *data, tr_buffer *machines) {
    tr_hw hw;
    TR_EACH (const tr_report_column, column, data->columns) {
        const char *name = column->hardware;
        if (strchr(name, '=') && !tr_path_exists(name) && tr_hw_load(name, &hw, NULL) == TR_OK)
            tr_buffer_append(machines, &hw, sizeof hw);
    }
}

tr_status tr_recompile_results(tr_report_data *data, const tr_hw *chosen, size_t chosen_count,
                               tr_error *err) {
    tr_buffer machines = {0}, queue = {0};
    tr_buffer_append(&machines, chosen, chosen_count * sizeof *chosen);
    tr_hw_name board;
    tr_hw hw = tr_hw_default();
    tr_buffer_append(&machines, &hw, sizeof hw);
    for (uint32_t i = 0; tr_hw_board(i, &board); i++)
        if (tr_hw_load(board.text, &hw, NULL) == TR_OK) tr_buffer_append(&machines, &hw, sizeof hw);
    add_named_by_keys(data, &machines);
    TR_EACH (tr_report_result, result, data->results) {
        if (result->failed) continue;
        result->unexplained = why_not_compilable(
            result, result->foreign ? NULL : find_machine(&machines, result->fingerprint));
        if (!result->unexplained) tr_buffer_append(&queue, &result, sizeof(tr_report_result *));
    }
    const tr_status status = machines.failed || queue.failed
                                 ? TR_NO_MEMORY(err)
                                 : recompile_slowest(data, &machines, &queue, err);
    tr_buffer_free(&machines);
    tr_buffer_free(&queue);
    return status;
}
