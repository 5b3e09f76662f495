#include "driver/locate/replayer.h"

#include "driver/port/replay.h"
#include "driver/port/vcr.h"

/* In cycles: what a run costs besides its own, what a check and a byte on a slow link cost, and
 * the wait for a board that hangs. */
enum { RUN_COST = 5000, CHECK_COST = 50, WIRE_BYTE_COST = 2, HANG_COST = 200000 };

void tr_finding_set_outcome(tr_finding *finding, const tr_outcome *outcome) {
    finding->kind = outcome->status == TR_ERR_MISMATCH  ? TR_FOUND_WRONG_VALUE
                    : outcome->status == TR_ERR_TIMEOUT ? TR_FOUND_HANG
                                                        : TR_FOUND_STOP;
    tr_error_set(&finding->cause, "%s",
                 finding->kind == TR_FOUND_STOP ? outcome->message.text : "");
}

bool tr_replayer_simulates(const tr_replayer *replayer) {
    const tr_port_driver *driver;
    return !tr_port_driver_find(replayer->request->spec->uri, &driver, NULL) &&
           driver == &tr_port_rtl;
}

tr_status tr_replayer_expect(tr_replayer *replayer, tr_case *candidate, bool *legal,
                             tr_error *why) {
    const tr_hw *hw = &candidate->isa.hw;
    tr_stream stream = tr_case_stream(candidate);
    tr_stream_stats stats;
    replayer->cost += CHECK_COST + stream.insn_count;
    const tr_status refusal = tr_stream_check_runnable(&stream, TR_CHECK_PLAIN, &stats, why);
    if (refusal == TR_ERR_SYSTEM) return refusal;
    *legal = !refusal;
    if (*legal &&
        tr_port_insn_address(stream.data_bytes) + candidate->insns.size > tr_hw_memory_bytes(hw)) {
        tr_error_set(why, "the case does not fit the device's memory");
        *legal = false;
    }
    if (!*legal) return TR_OK;
    if (!replayer->sim) TR_TRY(tr_functional_open(hw, NULL, 0, &replayer->sim, why));
    tr_buffer_truncate(&candidate->after, 0);
    TR_TRY(tr_buffer_add(&candidate->after, candidate->before.data, candidate->before.size, why));
    candidate->has_after = true;
    tr_dram dram = {TR_ITEMS(candidate->after, uint8_t), candidate->after.size};
    stream.known = dram.bytes;
    return tr_functional_run(replayer->sim, &stream, &dram, why);
}

static bool user_interrupts(const tr_replayer *self) {
    return tr_poll_interrupt(self->request->spec->poller, self->request->spec->interrupted);
}

static void poll_run(void *context) {
    tr_replayer *self = context;
    const uint64_t cycles = self->polls++ * TR_VCR_POLL_CYCLES;
    if (user_interrupts(self) || (self->last_cycle && cycles > self->last_cycle)) self->stops = 1;
}

static tr_status open_port(tr_replayer *self, tr_error *err) {
    if (!tr_replayer_simulates(self) && (self->port || self->request->port)) {
        if (!self->port) self->port = self->request->port;
        return TR_OK;
    }
    tr_device_spec spec = *self->request->spec;
    spec.hw = self->request->failed->isa.hw;
    spec.wave = NULL;
    if (tr_replayer_simulates(self)) {
        spec.interrupted = &self->stops;
        spec.poller = (tr_poller){poll_run, self};
    }
    const tr_port_driver *driver;
    tr_port_close(&self->own_port);
    self->port = &self->own_port;
    TR_TRY(tr_port_driver_find(spec.uri, &driver, err));
    return tr_port_open(driver, &spec, self->notes, self->port, err);
}

tr_status tr_replayer_prepare(tr_replayer *replayer, tr_error *err) {
    replayer->stops = 0;
    TR_TRY(open_port(replayer, err));
    tr_outcome ignored;
    return replayer->runs_earlier
               ? tr_replayer_run(replayer, replayer->request->earlier, &ignored, err)
               : TR_OK;
}

tr_status tr_replayer_run(tr_replayer *replayer, const tr_case *candidate, tr_outcome *outcome,
                          tr_error *err) {
    const tr_link_cost link = tr_port_link_cost(replayer->port, (tr_link_cost){0});
    tr_run_report report;
    *outcome = (tr_outcome){0};
    replayer->polls = 0;
    const tr_status status =
        tr_replay(replayer->port, candidate, &replayer->image, &report, &outcome->message);
    outcome->cycles = report.cycles;
    replayer->cost +=
        RUN_COST + report.cycles + WIRE_BYTE_COST * tr_port_link_cost(replayer->port, link).bytes;
    if (status == TR_ERR_TIMEOUT && replayer->port->driver->exclusive) replayer->cost += HANG_COST;
    if (user_interrupts(replayer)) return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
    if (status == TR_ERR_SYSTEM || status == TR_ERR_LINK)
        return TR_FAIL(err, status, "%s", outcome->message.text);
    outcome->status = status == TR_ERR_INTERRUPTED ? TR_ERR_MISMATCH
                      : status == TR_ERR_INPUT     ? TR_ERR_STREAM
                                                   : status;
    return TR_OK;
}

tr_status tr_replayer_try(tr_replayer *replayer, tr_case *candidate, tr_outcome *outcome,
                          tr_error *err) {
    bool legal = false;
    *outcome = (tr_outcome){.status = TR_ERR_STREAM};
    const tr_status status = tr_replayer_expect(replayer, candidate, &legal, &outcome->message);
    if (status) return TR_FAIL(err, status, "%s", outcome->message.text);
    if (!legal) return TR_OK;
    TR_TRY(tr_replayer_prepare(replayer, err));
    return tr_replayer_run(replayer, candidate, outcome, err);
}

void tr_replayer_close(tr_replayer *replayer) {
    tr_port_close(&replayer->own_port);
    tr_functional_close(replayer->sim);
    tr_buffer_free(&replayer->image);
}
