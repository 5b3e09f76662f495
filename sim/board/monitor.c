#include "sim/board/monitor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/embedded.h"
#include "isa/asm.h"
#include "sim/verilator/bus_watch.h"
#include "sim/verilator/tracker.h"

/* Far longer than any memory takes to answer. */
enum { HANG_CYCLES = 4096 };

typedef struct {
    uint32_t index;
    uint8_t bytes[TR_INSN_BYTES];
} started_insn;

struct tr_monitor {
    tr_isa isa;
    tr_bench_sink sink;
    const tr_bench_functions *functions;
    void *model;
    tr_tracker *tracker;
    tr_bus_watch bus;
    tr_queue started[TR_STAGE_COUNT]; /* Of started_insn: those that have not retired. */
    uint64_t launched_in, worked_in;  /* In the board's cycles. */
    uint32_t deprived;                /* The instruction that `bus.withdrawn` was for. */
};

static void on_start(void *context, uint64_t cycle, uint32_t index, tr_stage stage,
                     const uint8_t *bytes) {
    (void)cycle;
    started_insn insn = {.index = index};
    memcpy(insn.bytes, bytes, sizeof insn.bytes);
    tr_queue_push(&((tr_monitor *)context)->started[stage], &insn, sizeof insn);
}

static void on_retire(void *context, const tr_timed_insn *timed) {
    tr_queue_pop(&((tr_monitor *)context)->started[timed->stage], sizeof(started_insn));
}

static uint32_t insn_of(const tr_monitor *self, const tr_seen_burst *burst) {
    const tr_stage stage = tr_bus_master_stage(burst->master);
    return stage == TR_STAGE_COUNT ? TR_PROBE_NO_INSN
                                   : tr_tracker_state(self->tracker).stages[stage].insn;
}

static void on_cycle(void *context, uint64_t cycle, const tr_port_pins *pins) {
    tr_monitor *self = context;
    const bool had_withdrawn = self->bus.withdrawn.exists;
    if (pins->core_is_busy && !self->bus.before.core_is_busy) {
        self->launched_in = cycle - 1;
        self->worked_in = cycle;
        for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
            tr_queue_clear(&self->started[stage]);
    }
    tr_bus_watch_cycle(&self->bus, cycle, pins);
    if (!had_withdrawn && self->bus.withdrawn.exists)
        self->deprived = insn_of(self, &self->bus.withdrawn);
    if (!pins->core_is_busy) return;
    /* The tracker needs the core's pins only to report writes. */
    (void)tr_tracker_end_cycle(self->tracker, NULL, NULL, NULL);
    const tr_core_state state = tr_tracker_state(self->tracker);
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        const bool steps = state.stages[stage].activity == TR_ACTIVITY_STEPS;
        self->worked_in = TR_MAX(
            self->worked_in, self->launched_in + (steps ? state.cycle : state.stages[stage].since));
    }
}

tr_status tr_monitor_open(const tr_hw *hw, tr_monitor **out, tr_error *err) {
    tr_monitor *self = *out = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    tr_isa_init(&self->isa, hw);
    TR_TRY(tr_tracker_open(hw, &self->tracker, err));
    tr_tracker_set_observer(self->tracker, &(tr_probe_observer){on_start, on_retire, NULL, self});
    self->sink = (tr_bench_sink){tr_tracker_sink(self->tracker), on_cycle, self};
    return TR_OK;
}

void tr_monitor_attach(tr_monitor *monitor, const tr_bench_functions *functions, void *model) {
    tr_bus_watch_free(&monitor->bus);
    monitor->launched_in = monitor->worked_in = 0;
    monitor->functions = functions;
    monitor->model = model;
    if (model && functions->observe) functions->observe(model, &monitor->sink);
}

/* A module of hw/core that is used outside the core, such as a FIFO, says nothing of its part. */
static const char *part_that_stops(const char *stop) {
    static const char *const parts[][2] = {{"link", "link"}, {"mem", "memory"}, {"clock", "clock"}};
    if (strstr(stop, ".u_core.")) return "core";
    for (size_t i = 0; i < TR_COUNT(parts); i++) {
        char path[128];
        snprintf(path, sizeof path, "hw/%s/%.*s", parts[i][0], (int)strcspn(stop, ":"), stop);
        for (const tr_embedded_file *file = tr_embedded_files; file->path; file++)
            if (strcmp(file->path, path) == 0) return parts[i][1];
    }
    return NULL;
}

static void describe_stages(const tr_monitor *self, tr_buffer *text) {
    const tr_core_state state = tr_tracker_state(self->tracker);
    for (tr_stage which = 0; which < TR_STAGE_COUNT; which++) {
        const tr_stage_state *stage = &state.stages[which];
        const started_insn *insn = tr_queue_at(&self->started[which], 0, sizeof *insn);
        tr_buffer_printf(text, "\n  since cycle %" PRIu64 " the %s stage %s", stage->since,
                         tr_stage_names[which], tr_activity_words[stage->activity]);
        if (stage->insn != TR_PROBE_NO_INSN)
            tr_buffer_printf(text, ", at instruction %u", stage->insn);
        if (!insn || insn->index != stage->insn) continue;
        tr_buffer_printf(text, ": ");
        tr_disassemble_insn(&self->isa, insn->bytes, text);
    }
}

static void add_burst(const tr_seen_burst *burst, tr_buffer *text) {
    const tr_stage stage = tr_bus_master_stage(burst->master);
    if (stage == TR_STAGE_COUNT)
        tr_buffer_printf(text, "the %s's", burst->master == TR_MASTER_LINK ? "link" : "fetch");
    else
        tr_buffer_printf(text, "the %s stage's", tr_stage_names[stage]);
    tr_buffer_printf(text, " %s burst at 0x%x", burst->writes ? "write" : "read", burst->address);
}

static void add_hang(tr_bus_master master, uint32_t insn, tr_buffer *text) {
    const tr_stage stage = tr_bus_master_stage(master);
    if (stage != TR_STAGE_COUNT && insn != TR_PROBE_NO_INSN)
        tr_buffer_printf(text, "\n  the %s stage hangs at instruction %u", tr_stage_names[stage],
                         insn);
    else if (master == TR_MASTER_LINK)
        tr_buffer_printf(text, "\n  the link hangs, and no instruction is affected");
    else if (master == TR_MASTER_FETCH)
        tr_buffer_printf(text, "\n  the fetch hangs");
}

static void describe_hang(const tr_monitor *self, uint64_t now, tr_buffer *text) {
    const tr_bus_watch *bus = &self->bus;
    const tr_seen_burst oldest = tr_bus_watch_oldest(bus);
    const bool runs = bus->before.core_is_busy;
    if (now < TR_MAX(bus->moved_in, self->worked_in) + HANG_CYCLES) return;
    /* The link leaves a beat waiting for as long as the host does not read. */
    if (!runs && (!oldest.exists || bus->before.rvalid)) return;
    if (bus->withdrawn.exists) {
        add_hang(bus->withdrawn.master, self->deprived, text);
        tr_buffer_printf(text, "\n  the memory is at fault: it lowered RVALID before RREADY in ");
        add_burst(&bus->withdrawn, text);
    } else if (oldest.exists) {
        add_hang(oldest.master, insn_of(self, &oldest), text);
        tr_buffer_printf(text, "\n  ");
        add_burst(&oldest, text);
        tr_buffer_printf(text, " has been open on the memory's port for %" PRIu64 " cycles",
                         now - oldest.cycle);
    } else {
        tr_buffer_printf(text, "\n  the core hangs, and has no burst open on the memory's port");
    }
    if (runs) describe_stages(self, text);
}

void tr_monitor_describe(const tr_monitor *monitor, const char *stop, tr_buffer *text) {
    if (!monitor->model) return;
    const uint64_t now = monitor->functions->cycles(monitor->model);
    if (!stop) {
        describe_hang(monitor, now, text);
        return;
    }
    const char *part = part_that_stops(stop);
    if (part) tr_buffer_printf(text, "\n  the check that failed is in the board's %s", part);
    if (!monitor->functions->observe) return;
    if (!monitor->bus.before.core_is_busy) {
        tr_buffer_printf(text, "\n  the core was not running a stream");
        return;
    }
    tr_buffer_printf(text, "\n  the core was in cycle %" PRIu64 " of a stream",
                     now + 1 - monitor->launched_in);
    describe_stages(monitor, text);
}

void tr_monitor_close(tr_monitor *monitor) {
    if (!monitor) return;
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        tr_buffer_free(&monitor->started[stage].items);
    tr_bus_watch_free(&monitor->bus);
    tr_tracker_close(monitor->tracker);
    free(monitor);
}
