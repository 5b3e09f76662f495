#include "sim/verilator/tracker.h"

#include <stdlib.h>

#include "base/arith.h"
#include "sim/verilator/write_tracker.h"

const char *const tr_activity_words[TR_ACTIVITY_COUNT] = {
    "is at work",
    "issues the steps of a loop",
    "waits for an instruction",
    "waits for a token from the load stage",
    "waits for a token from the compute stage",
    "waits for a token from the store stage",
    "waits for the rescale unit",
    "waits for its load to complete",
    "waits for its store to complete",
    "waits for room to send a token"};

typedef struct {
    /* What the probes reported in this cycle. */
    uint32_t events;
    tr_activity activity;
    uint8_t head[TR_INSN_BYTES];

    tr_queue insns; /* Of tr_timed_insn: those that were dispatched and have not retired. */
    size_t started; /* How many of them have started. */
    bool had_head;
    uint64_t free; /* When the last one ended. */
} tracked_stage;

struct tr_tracker {
    tr_probe_sink sink;
    tr_probe_observer observer, next_observer;
    uint32_t queue_latency;
    bool has_report; /* The probes have reported in this cycle. */
    tracked_stage stages[TR_STAGE_COUNT];
    tr_queue tokens[TR_TOKEN_LINKS]; /* The cycle from which each is available. */
    tr_write_tracker writes;
    tr_core_state state;
};

static void clear_state(tr_tracker *self) {
    self->state = (tr_core_state){0};
    for (tr_stage which = 0; which < TR_STAGE_COUNT; which++)
        self->state.stages[which] =
            (tr_stage_state){.insn = TR_PROBE_NO_INSN, .activity = TR_ACTIVITY_FETCH};
}

static void on_launch(void *context) {
    tr_tracker *self = context;
    self->observer = self->next_observer;
    clear_state(self);
    for (tr_stage which = 0; which < TR_STAGE_COUNT; which++) {
        self->stages[which] = (tracked_stage){.insns = self->stages[which].insns};
        tr_queue_clear(&self->stages[which].insns);
    }
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        tr_queue_clear(&self->tokens[link]);
    tr_write_tracker_launch(&self->writes);
}

static void on_stage(void *context, uint32_t which, uint32_t activity, uint32_t events,
                     const uint32_t *head) {
    tr_tracker *self = context;
    if (which >= TR_STAGE_COUNT || activity >= TR_ACTIVITY_COUNT) return;
    self->has_report = true;
    self->stages[which].events = events;
    self->stages[which].activity = (tr_activity)activity;
    memcpy(self->stages[which].head, head, TR_INSN_BYTES);
}

static void on_write(void *context, const tr_ram_write *write) {
    tr_write_tracker_ram(&((tr_tracker *)context)->writes, write);
}

static void on_result(void *context, uint32_t event) {
    tr_write_tracker_result(&((tr_tracker *)context)->writes, (tr_result_event)event);
}

static tr_timed_insn *insn_at(const tracked_stage *stage, size_t place) {
    return tr_queue_at(&stage->insns, place, sizeof(tr_timed_insn));
}

static void take_tokens(tr_tracker *self, tr_stage which, tr_timed_insn *timed) {
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++) {
        const uint32_t bit =
            tr_token_goes_forward(link) ? TR_EVENT_TAKES_PREV : TR_EVENT_TAKES_NEXT;
        if (tr_token_receiver(link) != which || !(self->stages[which].events & bit)) continue;
        const uint64_t *available = tr_queue_at(&self->tokens[link], 0, sizeof *available);
        if (available) timed->tokens[tr_token_sender(link)] = *available;
        tr_queue_pop(&self->tokens[link], sizeof *available);
    }
}

static void give_tokens(tr_tracker *self) {
    const uint64_t available = self->state.cycle + 1;
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        if (self->stages[tr_token_sender(link)].events &
            (tr_token_goes_forward(link) ? TR_EVENT_GIVES_NEXT : TR_EVENT_GIVES_PREV))
            tr_queue_push(&self->tokens[link], &available, sizeof available);
}

static void start(tr_tracker *self, tr_stage which, tr_timed_insn *timed) {
    tracked_stage *stage = &self->stages[which];
    timed->start = self->state.cycle;
    take_tokens(self, which, timed);
    if (stage->started++ == 0) self->writes.working[which] = timed->index;
    if (tr_insn_opcode(stage->head) == TR_OP_CONFIG) self->writes.last_config = timed->index;
    if (self->observer.started)
        self->observer.started(self->observer.context, timed->start, timed->index, which,
                               stage->head);
}

static void retire(tr_tracker *self, tr_stage which) {
    tracked_stage *stage = &self->stages[which];
    tr_timed_insn timed = *insn_at(stage, 0);
    /* Loads overlap, and each is counted from the end of the one before it. */
    timed.start = TR_MAX(timed.start, stage->free);
    timed.end = stage->free = self->state.cycle + 1;
    tr_queue_pop(&stage->insns, sizeof timed);
    if (--stage->started > 0) self->writes.working[which] = insn_at(stage, 0)->index;
    if (self->observer.retired) self->observer.retired(self->observer.context, &timed);
}

static void update_state(tr_tracker *self, tr_stage which) {
    const tracked_stage *stage = &self->stages[which];
    const tr_timed_insn *oldest = insn_at(stage, 0);
    tr_stage_state now = {oldest ? oldest->index : TR_PROBE_NO_INSN, stage->started > 0,
                          stage->activity, self->state.cycle};
    /* What the load stage's next instruction waits for says nothing of one that has started. */
    if (now.started &&
        (now.activity == TR_ACTIVITY_FETCH || now.activity == TR_ACTIVITY_TOKEN_COMPUTE))
        now.activity = TR_ACTIVITY_WORKS;
    tr_stage_state *state = &self->state.stages[which];
    if (state->insn == now.insn && state->activity == now.activity) now.since = state->since;
    *state = now;
}

static void advance(tr_tracker *self, tr_stage which) {
    tracked_stage *stage = &self->stages[which];
    const uint64_t now = self->state.cycle;
    const bool has_head = stage->events & TR_EVENT_HAS_HEAD;
    tr_timed_insn *next = insn_at(stage, stage->started);
    if (next && has_head && !stage->had_head) next->fetched = now;
    stage->had_head = has_head;
    if (stage->started > 0) {
        insn_at(stage, 0)->passes += stage->activity == TR_ACTIVITY_STEPS;
        insn_at(stage, 0)->rescale_waits += stage->activity == TR_ACTIVITY_RESULTS;
    } else if (next && stage->activity == TR_ACTIVITY_RESULTS) {
        next->drained = now + 1;
    }
    if (next && stage->events & TR_EVENT_STARTS) start(self, which, next);
    update_state(self, which);
    if (stage->started > 0 && stage->events & TR_EVENT_RETIRES) retire(self, which);
    if (!(stage->events & TR_EVENT_ENTERS)) return;
    const tr_timed_insn entered = {
        .index = self->state.dispatched++, .stage = which, .fetched = now + self->queue_latency};
    tr_queue_push(&stage->insns, &entered, sizeof entered);
}

static bool any_failed(const tr_queue *queues, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (queues[i].items.failed) return true;
    return false;
}

tr_status tr_tracker_end_cycle(tr_tracker *tracker, const tr_core_inputs *in,
                               const tr_core_outputs *out, tr_error *err) {
    if (!tracker->has_report) return TR_OK;
    tracker->has_report = false;
    tracker->state.cycle = tracker->writes.cycle;
    tr_write_tracker_end_cycle(&tracker->writes, in, out);
    bool failed = false;
    for (tr_stage which = 0; which < TR_STAGE_COUNT; which++) {
        advance(tracker, which);
        failed = failed || tracker->stages[which].insns.items.failed;
    }
    give_tokens(tracker);
    tracker->writes.cycle++;
    failed = failed || any_failed(tracker->tokens, TR_TOKEN_LINKS) ||
             any_failed(tracker->writes.waiting, TR_WAITING_COUNT);
    return failed ? TR_NO_MEMORY(err) : TR_OK;
}

tr_status tr_tracker_open(const tr_hw *hw, tr_tracker **out, tr_error *err) {
    tr_tracker *self = *out = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    self->sink = (tr_probe_sink){on_launch, on_stage, on_write, on_result, self};
    self->queue_latency = hw->queue_depth > 1 ? 2 : 1;
    self->writes.observer = &self->observer;
    self->writes.bus_bytes = tr_hw_bus_bytes(hw);
    clear_state(self);
    return TR_OK;
}

const tr_probe_sink *tr_tracker_sink(const tr_tracker *tracker) {
    return &tracker->sink;
}

void tr_tracker_set_observer(tr_tracker *tracker, const tr_probe_observer *observer) {
    tracker->observer = (tr_probe_observer){0};
    tracker->next_observer = observer ? *observer : tracker->observer;
}

tr_core_state tr_tracker_state(const tr_tracker *tracker) {
    return tracker->state;
}

void tr_tracker_close(tr_tracker *tracker) {
    if (!tracker) return;
    for (tr_stage which = 0; which < TR_STAGE_COUNT; which++)
        tr_buffer_free(&tracker->stages[which].insns.items);
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        tr_buffer_free(&tracker->tokens[link].items);
    for (tr_waiting queue = 0; queue < TR_WAITING_COUNT; queue++)
        tr_buffer_free(&tracker->writes.waiting[queue].items);
    free(tracker);
}
