/* Every time here is the number of a cycle, with the launch in cycle 0. The model alternates
 * between two phases. First it advances everything that does not need the read channel as far as it
 * can. Then the channel grants the earliest request. No request that is still unknown can be
 * earlier, since it depends on data that has yet to arrive. In a shared memory, a store's bursts
 * use the time between the reads. */
#include "sim/timing/timing.h"

#include <assert.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "isa/schedule.h"
#include "sim/timing/overlap.h"
#include "sim/timing/passes.h"
#include "sim/timing/transfer.h"

enum {
    FETCH_RING = 2 * TR_BURST_BEATS,
    LOAD_OVERLAP = 8,
    LOAD_RING = 2 * LOAD_OVERLAP,
    LOOP_LATENCY = 5,  /* From a loop's start to its end, beyond its passes. */
    STORE_LATENCY = 4, /* The same for a store, beyond its chunks. */
};

#define NEVER UINT64_MAX

typedef struct {
    uint32_t index;
    uint64_t visible, left; /* When it can be the head of its queue, and when it leaves. */
} queue_entry;

typedef struct {
    queue_entry *queue; /* A ring of twice the depth. */
    uint32_t dispatched, done;
    uint64_t free; /* When the next instruction can start. */
    bool moving;   /* The head is a transfer with bursts left. */
    tr_insn insn;
    bool decoded;
    tr_timed_insn timed;
    tr_reader reader;
} stage_model;

typedef struct {
    const tr_stream *stream;
    const tr_hw *hw;
    const tr_timing_observer *observer;
    tr_uop *uops;
    tr_read_bus bus;
    tr_writer writer;
    tr_overlap overlap;
    stage_model stages[TR_STAGE_COUNT];
    uint32_t ring_mask;
    bool buffered; /* Queues are RAMs and not single registers. */

    uint32_t fetched, dispatched, burst;
    uint64_t arrival[FETCH_RING], dispatched_at[FETCH_RING], fetch_free, dispatch_free;

    tr_buffer *tokens; /* For each link, when each becomes available. */
    size_t taken[TR_TOKEN_LINKS];
    uint64_t filled[LOAD_RING]; /* When the load stage's last instructions ended. */
    uint64_t finish;
} model;

static bool dispatch(model *self) {
    const uint32_t before = self->dispatched, capacity = self->hw->queue_depth + self->buffered;
    for (; self->dispatched < self->fetched; self->dispatched++) {
        stage_model *stage =
            &self->stages[tr_insn_stage(tr_stream_bytes(self->stream, self->dispatched))];
        assert(stage->queue);
        if (stage->dispatched - stage->done == capacity) break;
        uint64_t now = TR_MAX(self->arrival[self->dispatched % FETCH_RING], self->dispatch_free);
        if (stage->dispatched >= capacity)
            now = TR_MAX(now,
                         stage->queue[(stage->dispatched - capacity) & self->ring_mask].left + 1);
        stage->queue[stage->dispatched++ & self->ring_mask] =
            (queue_entry){self->dispatched, now + 1 + self->buffered, 0};
        self->dispatched_at[self->dispatched % FETCH_RING] = now;
        self->dispatch_free = now + 1;
    }
    return self->dispatched != before;
}

/* When fetch requests its next burst: once it holds at most one burst of instructions or, if the
 * queues are single registers, none. */
static uint64_t fetch_request_at(const model *self) {
    const uint32_t may_hold = self->buffered ? self->burst : 0;
    if (self->fetched == self->stream->insn_count || self->fetched - self->dispatched > may_hold)
        return NEVER;
    if (self->fetched <= may_hold) return self->fetch_free;
    return TR_MAX(self->fetch_free,
                  self->dispatched_at[(self->fetched - may_hold - 1) % FETCH_RING] + 1);
}

static void grant_fetch(model *self, uint64_t now) {
    const uint32_t count = TR_MIN(self->burst, self->stream->insn_count - self->fetched);
    const uint32_t beats = TR_INSN_BYTES / tr_hw_bus_bytes(self->hw);
    const uint64_t last = tr_read_bus_grant(&self->bus, now, count * beats, count * beats, 1, 0);
    for (uint64_t left = count; left-- > 0;)
        self->arrival[self->fetched++ % FETCH_RING] =
            last - left * beats * TR_MAX(self->hw->beat_cycles, 1) + (self->buffered ? 3 : 1);
    self->fetch_free = last + 1;
}

/* The head leaves its queue in cycle `left`, and its work ends in cycle `last`. */
static void retire(model *self, tr_stage which, uint64_t left, uint64_t last) {
    stage_model *stage = &self->stages[which];
    uint64_t available = last + 1;
    if (which == TR_STAGE_COMPUTE && (stage->insn.push_prev || stage->insn.push_next)) {
        available = tr_overlap_push(&self->overlap, &last) + 1;
        left = last;
    }
    stage->timed.end = last + 1;
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        if (tr_insn_pushes(&stage->insn, which, link))
            tr_buffer_append(&self->tokens[link], &available, sizeof available);
    if (which == TR_STAGE_LOAD) self->filled[stage->done % LOAD_RING] = last;
    if (stage->insn.opcode == TR_OP_FINISH) self->finish = last;
    if (self->observer) self->observer->retired(self->observer->context, &stage->timed);
    stage->queue[stage->done++ & self->ring_mask].left = left;
    stage->free = left + 1;
    stage->moving = stage->decoded = false;
}

static void retire_load(model *self, tr_stage which) {
    const tr_reader *reader = &self->stages[which].reader;
    const bool overlaps = which == TR_STAGE_LOAD && self->buffered;
    retire(self, which, overlaps ? tr_reader_requested(reader) : tr_reader_filled(reader),
           tr_reader_filled(reader));
}

static void start_load(model *self, tr_stage which, uint64_t now) {
    stage_model *stage = &self->stages[which];
    uint64_t fill_start = now;
    if (which == TR_STAGE_LOAD && self->buffered) {
        const uint32_t in_flight = TR_MIN(self->hw->queue_depth, LOAD_OVERLAP) + 1;
        const uint64_t previous = stage->done ? self->filled[(stage->done - 1) % LOAD_RING] + 1 : 0;
        if (stage->done >= in_flight)
            now = TR_MAX(now, self->filled[(stage->done - in_flight) % LOAD_RING] + 1);
        fill_start = TR_MAX(now + 2, previous);
        stage->timed.start = TR_MAX(now, previous);
    }
    stage->moving = tr_reader_start(&stage->reader, self->hw, &stage->insn, now, fill_start);
    if (!stage->moving) retire_load(self, which);
}

/* Runs any instruction but a load. Returns the cycles from its start until it can retire. */
static uint64_t work(model *self, tr_timed_insn *timed) {
    const tr_insn *insn = timed->insn;
    if (insn->opcode == TR_OP_STORE) {
        const uint64_t chunks = TR_MAX(tr_hw_lanes(self->hw) / tr_hw_bus_bytes(self->hw), 1);
        return tr_insn_area(insn) ? tr_insn_area(insn) * chunks + STORE_LATENCY : 1;
    }
    if (insn->opcode == TR_OP_CONFIG)
        tr_overlap_configure(&self->overlap, self->hw, insn, timed->start);
    timed->passes = tr_count_passes(self->hw, insn, self->uops);
    if (timed->passes == 0) return 1;
    if (!tr_overlap_is_quantized(&self->overlap, insn)) return timed->passes + LOOP_LATENCY;
    timed->rescale_waits = tr_overlap_run(&self->overlap, self->hw, insn, timed->start);
    return TR_ISSUE_LATENCY + timed->passes + timed->rescale_waits - 1;
}

/* Works out when the head of the queue starts. Returns false if a token for it is not yet sent. */
static bool take_tokens(model *self, tr_stage which) {
    stage_model *stage = &self->stages[which];
    const queue_entry *head = &stage->queue[stage->done & self->ring_mask];
    if (!stage->decoded)
        tr_insn_decode(self->stream->isa, tr_stream_bytes(self->stream, head->index), &stage->insn);
    stage->decoded = true;
    stage->timed = (tr_timed_insn){.index = head->index,
                                   .stage = which,
                                   .insn = &stage->insn,
                                   .fetched = head->visible,
                                   .start = TR_MAX(head->visible, stage->free)};
    if (which == TR_STAGE_COMPUTE)
        stage->timed.drained = tr_overlap_earliest_start(&self->overlap, &stage->insn);
    stage->timed.start = TR_MAX(stage->timed.start, stage->timed.drained);
    if (!stage->insn.pop_prev && !stage->insn.pop_next) return true;
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        if (tr_insn_pops(&stage->insn, which, link) &&
            self->taken[link] == TR_LENGTH(self->tokens[link], uint64_t))
            return false;
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++) {
        if (!tr_insn_pops(&stage->insn, which, link)) continue;
        const uint64_t available = TR_ITEMS(self->tokens[link], uint64_t)[self->taken[link]++];
        stage->timed.tokens[tr_token_sender(link)] = available;
        stage->timed.start = TR_MAX(stage->timed.start, available);
    }
    return true;
}

static tr_status run_stage(model *self, tr_stage which, bool *progress, tr_error *err) {
    stage_model *stage = &self->stages[which];
    const tr_insn *insn = &stage->insn;
    while (!stage->moving && stage->done < stage->dispatched && take_tokens(self, which)) {
        *progress = true;
        if (insn->opcode == TR_OP_STORE && self->hw->beat_cycles && tr_insn_area(insn)) {
            self->writer = tr_writer_start(self->hw, insn, stage->timed.start);
            stage->moving = true;
            continue;
        }
        if (insn->opcode != TR_OP_LOAD) {
            const uint64_t last = stage->timed.start + work(self, &stage->timed);
            retire(self, which, last, last);
            continue;
        }
        if (insn->memory_type == TR_MEM_UOP)
            TR_TRY(tr_stream_load_uops(self->stream, insn, self->uops, err));
        start_load(self, which, stage->timed.start);
    }
    return TR_OK;
}

static uint64_t stage_request_at(const model *self, tr_stage which) {
    return self->stages[which].moving ? self->stages[which].reader.request_at : NEVER;
}

/* Grants bursts until a transfer ends or instructions arrive, which lets other things move. */
static bool arbitrate(model *self) {
    for (;;) {
        const uint64_t compute = stage_request_at(self, TR_STAGE_COMPUTE),
                       fetch = fetch_request_at(self);
        const uint64_t urgent = TR_MIN(compute, fetch),
                       earliest = TR_MIN(urgent, stage_request_at(self, TR_STAGE_LOAD));
        const uint64_t now = TR_MAX(earliest, self->bus.next_grant);
        const bool stores = self->stages[TR_STAGE_STORE].moving;
        if (stores && !tr_writer_run(&self->writer, self->hw, &self->bus.memory, now)) {
            retire(self, TR_STAGE_STORE, self->writer.request_at, self->writer.request_at);
            return true;
        }
        if (earliest == NEVER) return false;
        if (compute > now && fetch <= now) {
            grant_fetch(self, now);
            return true;
        }
        const tr_stage which = compute <= now ? TR_STAGE_COMPUTE : TR_STAGE_LOAD;
        const uint64_t until = TR_MIN(which == TR_STAGE_LOAD ? urgent : NEVER,
                                      stores ? self->writer.request_at : NEVER);
        if (!tr_reader_run(&self->stages[which].reader, self->hw, &self->bus, now, until)) {
            retire_load(self, which);
            return true;
        }
    }
}

static tr_status simulate(model *self, tr_error *err) {
    while (self->finish == 0) {
        if (!arbitrate(self)) return TR_FAIL(err, TR_ERR_STREAM, "the stream never reaches finish");
        for (bool progress = true; progress;) {
            progress = dispatch(self);
            for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
                TR_TRY(run_stage(self, stage, &progress, err));
        }
        for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
            if (self->tokens[link].failed) return TR_NO_MEMORY(err);
    }
    return TR_OK;
}

/* NULL without memory. */
static void *zeroed(tr_buffer *buffer, size_t size) {
    tr_buffer_truncate(buffer, 0);
    return tr_buffer_extend(buffer, size);
}

tr_status tr_timing_predict_in(tr_timing_memory *memory, const tr_stream *stream,
                               const tr_timing_observer *observer, uint64_t *cycles,
                               tr_error *err) {
    const tr_hw *hw = &stream->isa->hw;
    const size_t ring = 2 * (size_t)hw->queue_depth;
    model self = {
        .stream = stream,
        .hw = hw,
        .observer = observer,
        .uops = zeroed(&memory->uops, tr_hw_depth(hw, TR_MEM_UOP) * sizeof(tr_uop)),
        .ring_mask = (uint32_t)ring - 1,
        .buffered = hw->queue_depth > 1,
        .burst = hw->queue_depth > 1 ? TR_BURST_BEATS * tr_hw_bus_bytes(hw) / TR_INSN_BYTES : 1,
        .fetch_free = 1,
        .tokens = memory->tokens};
    tr_read_bus_init(&self.bus, hw);
    queue_entry *queues = zeroed(&memory->queues, TR_STAGE_COUNT * ring * sizeof *queues);
    for (tr_stage stage = 0; queues && stage < TR_STAGE_COUNT; stage++)
        self.stages[stage].queue = queues + stage * ring;
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        tr_buffer_truncate(&memory->tokens[link], 0);
    const tr_status status = queues && self.uops ? simulate(&self, err) : TR_NO_MEMORY(err);
    *cycles = self.finish;
    return status;
}

void tr_timing_memory_free(tr_timing_memory *memory) {
    tr_buffer_free(&memory->uops);
    tr_buffer_free(&memory->queues);
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        tr_buffer_free(&memory->tokens[link]);
}

tr_status tr_timing_predict(const tr_stream *stream, const tr_timing_observer *observer,
                            uint64_t *cycles, tr_error *err) {
    tr_timing_memory memory = {0};
    const tr_status status = tr_timing_predict_in(&memory, stream, observer, cycles, err);
    tr_timing_memory_free(&memory);
    return status;
}
