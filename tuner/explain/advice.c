#include "tuner/explain/advice.h"

#include <string.h>

#include "driver/backend/accelerator/sums.h"
#include "driver/workload/layer/layer.h"
#include "driver/workload/quantized/quantized.h"

/* The subject, compiled for some hardware. It must stay where it is. */
typedef struct {
    tr_resolved_device device;
    tr_choice layer;
    tr_network_run network;
    tr_choice *choices; /* Those of the network, or `layer`. */
    size_t choice_count;
    uint64_t cycles, multiplying, streams;
} variant;

/* Takes over the knobs of `earlier`, if they are legal here too. Otherwise it leaves the choice
 * open, and so to a search. */
static void keep_config(tr_choice *choice, const tr_choice *earlier) {
    if (earlier->status || choice->task.lowering != earlier->task.lowering) return;
    const tr_config_text knobs = tr_config_format(&earlier->task.space, &earlier->config);
    if (tr_config_parse(&choice->task.space, knobs.text, &choice->config, NULL) == TR_OK &&
        tr_task_check(&choice->task, &choice->config, NULL) == TR_OK)
        choice->source = "default";
}

static tr_status make_tasks(variant *self, const tr_subject *subject, const tr_hw *hw,
                            tr_error *err) {
    self->device = *subject->device;
    self->device.offer = NULL;
    self->device.target.hw = *hw;
    if (subject->layer) {
        tr_task_init(&self->layer.task, &self->device.target, &subject->layer->task.workload);
        self->choices = &self->layer;
        self->choice_count = 1;
        return TR_OK;
    }
    self->network =
        (tr_network_run){.device = &self->device, .reference = subject->network->reference};
    TR_TRY(tr_network_run_prepare(&self->network, NULL, 0, err));
    self->choices = self->network.choices;
    self->choice_count = TR_LENGTH(self->network.reference->model->layers, tr_workload);
    return TR_OK;
}

static void count_multiplying(void *context, const tr_timed_insn *timed) {
    if (tr_insn_is_gemm(timed->insn) && !timed->insn->reset)
        ((variant *)context)->multiplying += timed->passes;
}

static tr_status time_stream(void *context, const tr_stream *stream, const uint32_t *nodes,
                             tr_error *err) {
    (void)nodes;
    variant *self = context;
    uint64_t cycles;
    TR_TRY(tr_timing_predict(stream, &(tr_timing_observer){count_multiplying, self}, &cycles, err));
    self->cycles += cycles;
    self->streams++;
    return TR_OK;
}

/* `kept` has a choice for each of the variant's, or is NULL. Only its default configs are kept. */
static tr_status evaluate(variant *self, const tr_subject *subject, const tr_hw *hw,
                          const tr_choice *kept, tr_error *err) {
    const tr_device_spec *spec = &subject->device->spec;
    if (tr_poll_interrupt(spec->poller, spec->interrupted))
        return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
    TR_TRY(make_tasks(self, subject, hw, err));
    for (size_t i = 0; kept && i < self->choice_count; i++)
        if (kept[i].source && strcmp(kept[i].source, "default") == 0)
            keep_config(&self->choices[i], &kept[i]);
    if (subject->network) {
        TR_TRY(tr_network_run_build(&self->network, err));
        return tr_subject_visit(&(tr_subject){.network = &self->network}, time_stream, self, err);
    }
    tr_resolve_default_configs(&self->layer, 1);
    if (self->layer.status) return TR_FAIL(err, self->layer.status, "%s", self->layer.error.text);
    return tr_subject_visit(&(tr_subject){.layer = &self->layer}, time_stream, self, err);
}

/* Such a change would save cycles only because the host's time is not counted. */
static bool burdens_the_host(const variant *before, const variant *after) {
    if (!before->network.is_built)
        return after->layer.task.lowering == &tr_sums_on_accelerator &&
               before->layer.task.lowering != &tr_sums_on_accelerator;
    const tr_device_network *old = &before->network.network, *changed = &after->network.network;
    for (uint32_t node = 0; node < tr_graph_node_count(old->job.graph); node++)
        if (old->on_device[node] &&
            (!changed->on_device[node] || (tr_device_network_host_rescales(changed, node) &&
                                           !tr_device_network_host_rescales(old, node))))
            return true;
    return false;
}

static double gain_of(uint64_t before, uint64_t after) {
    return before > after ? (double)(before - after) / (double)before : 0;
}

/* A search takes much longer than the rest, so it is left out where it cannot find a gain. */
static bool may_help(const variant *present, const tr_hw_change *change) {
    const tr_hw *hw = &present->device.target.hw;
    const tr_workload *workload = &present->layer.task.workload;
    const bool is_quantized = present->network.is_built || tr_is_qlayer(workload);
    if (change->hw.rescale != hw->rescale || change->hw.alu_scale != hw->alu_scale)
        return is_quantized;
    /* With a batch, the core cannot rescale, and the host would have to. */
    if (change->hw.log_batch != hw->log_batch)
        return !is_quantized &&
               (!tr_is_layer(workload) || tr_layer_of(workload)->batch > tr_hw_batch(hw));
    if (change->hw.log_memory_bytes != hw->log_memory_bytes && present->streams == 1) return false;
    return !change->is_storage || gain_of(present->cycles, present->multiplying) >= TR_LEAST_GAIN;
}

static void insert(tr_advice *advice, const tr_hw_gain *gain) {
    size_t rank = advice->count++;
    for (; rank > 0 && advice->gains[rank - 1].cycles > gain->cycles; rank--)
        advice->gains[rank] = advice->gains[rank - 1];
    advice->gains[rank] = *gain;
}

static tr_status try_change(const tr_subject *subject, const variant *present,
                            const tr_hw_change *change, tr_advice *advice, tr_error *err) {
    variant changed = {0};
    const tr_status status = evaluate(&changed, subject, &change->hw,
                                      change->needs_search ? NULL : present->choices, err);
    const tr_hw_gain gain = {*change, changed.cycles, gain_of(present->cycles, changed.cycles)};
    if (!status && gain.gain >= TR_LEAST_GAIN && !burdens_the_host(present, &changed))
        insert(advice, &gain);
    tr_network_run_close(&changed.network);
    /* Hardware that cannot run the subject is no help. */
    return status == TR_ERR_INTERRUPTED || status == TR_ERR_SYSTEM ? status : TR_OK;
}

tr_status tr_advise(const tr_subject *subject, tr_advice *advice, tr_error *err) {
    const tr_target *target = &subject->device->target;
    tr_hw_change changes[TR_MAX_HW_CHANGES];
    const size_t count = tr_hw_list_changes(target, changes);
    variant present = {0};
    tr_status status = evaluate(&present, subject, &target->hw,
                                subject->layer ? subject->layer : subject->network->choices, err);
    *advice = (tr_advice){.cycles = present.cycles};
    for (size_t i = 0; !status && i < count; i++)
        if (may_help(&present, &changes[i]))
            status = try_change(subject, &present, &changes[i], advice, err);
    tr_network_run_close(&present.network);
    return status;
}
