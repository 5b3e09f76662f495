#include "sim/verilator/write_tracker.h"

void tr_write_tracker_launch(tr_write_tracker *self) {
    self->cycle = 1; /* The probes report from the cycle after the launch. */
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        self->working[stage] = TR_PROBE_NO_INSN;
    self->last_config = self->earlier_configs[0] = self->earlier_configs[1] = TR_PROBE_NO_INSN;
    for (tr_waiting queue = 0; queue < TR_WAITING_COUNT; queue++)
        tr_queue_clear(&self->waiting[queue]);
}

/* A result that a faulty core never issued is put down to the instruction at work. */
static uint32_t oldest_result(const tr_write_tracker *self, tr_waiting queue) {
    const uint32_t *insn = tr_queue_at(&self->waiting[queue], 0, sizeof *insn);
    return insn ? *insn : self->working[TR_STAGE_COMPUTE];
}

static uint32_t insn_of(const tr_write_tracker *self, tr_probe_writer writer) {
    if (writer == TR_BY_SUMS) return oldest_result(self, TR_WAITING_SUMS);
    if (writer == TR_BY_RESCALE) return oldest_result(self, TR_WAITING_RESCALES);
    /* The parameters were read from WGT two cycles ago, and another CONFIG may have begun since. */
    if (writer == TR_BY_CONFIG) return self->earlier_configs[1];
    return self->working[writer == TR_BY_LOAD ? TR_STAGE_LOAD : TR_STAGE_COMPUTE];
}

void tr_write_tracker_result(tr_write_tracker *self, tr_result_event event) {
    const bool of_sums = event == TR_RESULT_ISSUED || event == TR_RESULT_SUMMED;
    tr_queue *queue = &self->waiting[of_sums ? TR_WAITING_SUMS : TR_WAITING_RESCALES];
    const uint32_t insn = insn_of(self, of_sums ? TR_BY_COMPUTE : TR_BY_SUMS);
    if (event == TR_RESULT_ISSUED || event == TR_RESCALE_BEGUN)
        tr_queue_push(queue, &insn, sizeof insn);
    else
        tr_queue_pop(queue, sizeof insn);
}

static bool is_set(const uint32_t *bits, uint32_t index) {
    return bits[index / 32] >> index % 32 & 1;
}

/* The number of enabled parts from `first` on, without a gap and before `end`. */
static uint32_t count_enabled(const uint32_t *enables, uint32_t first, uint32_t end) {
    uint32_t part = first;
    while (part < end && is_set(enables, part))
        part++;
    return part - first;
}

void tr_write_tracker_ram(tr_write_tracker *self, const tr_ram_write *write) {
    if (!self->observer->wrote || write->target >= TR_PROBE_DRAM || write->data_bytes == 0) return;
    const bool by_lane = write->target == TR_PROBE_PARAMETERS;
    const bool joins = !by_lane && write->data_bytes == write->parts * write->part_bytes;
    const uint32_t insn = insn_of(self, (tr_probe_writer)write->writer);
    for (uint32_t part = 0; part < write->parts;) {
        const uint32_t count = count_enabled(write->enables, part, joins ? write->parts : part + 1),
                       offset = part * write->part_bytes;
        const tr_probe_write seen = {.target = (tr_probe_target)write->target,
                                     .insn = insn,
                                     .cycle = self->cycle,
                                     .index = by_lane ? part : write->index,
                                     .offset = by_lane ? write->index : offset,
                                     .size = count * write->part_bytes,
                                     .data =
                                         (const uint8_t *)write->data + offset % write->data_bytes};
        if (count) self->observer->wrote(self->observer->context, &seen);
        part += count ? count : 1;
    }
}

static void report_beat(const tr_write_tracker *self, uint64_t address,
                        const tr_axi_write_beat *beat) {
    const uint32_t strobes = beat->strobes;
    for (uint32_t byte = 0; byte < self->bus_bytes;) {
        const uint32_t count = count_enabled(&strobes, byte, self->bus_bytes);
        const tr_probe_write seen = {.target = TR_PROBE_DRAM,
                                     .insn = self->working[TR_STAGE_STORE],
                                     .cycle = self->cycle,
                                     .index = address + byte,
                                     .size = count,
                                     .data = beat->data + byte};
        if (count) self->observer->wrote(self->observer->context, &seen);
        byte += count ? count : 1;
    }
}

void tr_write_tracker_end_cycle(tr_write_tracker *self, const tr_core_inputs *in,
                                const tr_core_outputs *out) {
    self->earlier_configs[1] = self->earlier_configs[0];
    self->earlier_configs[0] = self->last_config;
    if (!self->observer->wrote) return;
    tr_queue *bursts = &self->waiting[TR_WAITING_BURSTS], *beats = &self->waiting[TR_WAITING_BEATS];
    if (out->awvalid && in->awready) tr_queue_push(bursts, &out->aw, sizeof out->aw);
    if (out->wvalid && in->wready) tr_queue_push(beats, &out->w, sizeof out->w);
    for (;;) {
        tr_axi_address *burst = tr_queue_at(bursts, 0, sizeof *burst);
        const tr_axi_write_beat *beat = tr_queue_at(beats, 0, sizeof *beat);
        if (!burst || !beat) return;
        report_beat(self, burst->addr & ~(self->bus_bytes - 1), beat);
        tr_queue_pop(beats, sizeof *beat);
        burst->addr += self->bus_bytes;
        if (burst->len-- == 0) tr_queue_pop(bursts, sizeof *burst);
    }
}
