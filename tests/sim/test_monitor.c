/* What the emulator says of a board that hangs or stops, from made-up reports of its probes. */
#include "sim/board/monitor.h"
#include "sim/verilator/probes.h"
#include "tests/support/check.h"

enum { LATER = 10000 };

typedef struct {
    const tr_bench_sink *sink;
    uint64_t cycles;
    tr_monitor *monitor;
} board;

static uint64_t cycles(const void *model) {
    return ((const board *)model)->cycles;
}

static void observe(void *model, const tr_bench_sink *sink) {
    ((board *)model)->sink = sink;
}

static void open_board(board *self) {
    static const tr_bench_functions functions = {.cycles = cycles, .observe = observe};
    const tr_hw hw = tr_hw_default();
    *self = (board){.cycles = 100};
    assert_ok(tr_monitor_open(&hw, &self->monitor, &err));
    tr_monitor_attach(self->monitor, &functions, self);
}

static void step(board *self, tr_port_pins pins) {
    self->sink->cycle(self->sink->context, self->cycles++, &pins);
}

static void step_store(board *self, tr_activity activity, uint32_t events, tr_port_pins pins) {
    const uint32_t head[TR_INSN_BYTES / 4] = {TR_OP_STORE | TR_MEM_OUT << 7};
    const tr_probe_sink *core = self->sink->core;
    for (uint32_t stage = 0; stage < TR_STAGE_STORE; stage++)
        core->stage(core->context, stage, TR_ACTIVITY_FETCH, 0, head);
    core->stage(core->context, TR_STAGE_STORE, activity, events, head);
    pins.core_is_busy = true;
    step(self, pins);
}

static const char *describe(const board *self, const char *stop) {
    tr_buffer text = {0};
    tr_monitor_describe(self->monitor, stop, &text);
    const char *copy = format("%s", tr_buffer_text(&text));
    tr_buffer_free(&text);
    return copy;
}

static void an_unanswered_write_hangs_the_store_stage(void **state) {
    (void)state;
    board self;
    open_board(&self);
    self.sink->core->launch(self.sink->core->context);
    step_store(&self, TR_ACTIVITY_FETCH, TR_EVENT_ENTERS, (tr_port_pins){0});
    step_store(&self, TR_ACTIVITY_WORKS, TR_EVENT_STARTS, (tr_port_pins){0});
    step_store(&self, TR_ACTIVITY_WRITES, 0,
               (tr_port_pins){.awvalid = 1, .awready = 1, .awaddr = 0x40});
    assert_string_equal(describe(&self, NULL), "");
    self.cycles += LATER;
    const char *said = describe(&self, NULL);
    assert_contains(said, "the store stage hangs at instruction 0");
    assert_contains(said, "the store stage's write burst at 0x40 has been open");
    assert_contains(said, "since cycle 3 the store stage waits for its store to complete, at "
                          "instruction 0: store out");
    tr_monitor_close(self.monitor);
}

static void a_beat_that_is_taken_back_blames_the_memory(void **state) {
    (void)state;
    for (uint8_t is_taken = 0; is_taken <= 1; is_taken++) {
        board self;
        open_board(&self);
        step(&self, (tr_port_pins){.arvalid = 1, .araddr = 0x80});
        step(&self, (tr_port_pins){.arvalid = 1, .arready = 1, .araddr = 0x80});
        step(&self, (tr_port_pins){.rvalid = 1, .rlast = 1, .rready = is_taken});
        step(&self, (tr_port_pins){0});
        self.cycles += LATER;
        assert_string_equal(describe(&self, NULL),
                            is_taken ? ""
                                     : "\n  the link hangs, and no instruction is affected\n  the "
                                       "memory is at fault: it lowered RVALID before RREADY in the "
                                       "link's read burst at 0x80");
        tr_monitor_close(self.monitor);
    }
}

static void a_link_that_waits_for_the_host_does_not_hang(void **state) {
    (void)state;
    board self;
    open_board(&self);
    step(&self, (tr_port_pins){.arvalid = 1, .arready = 1});
    step(&self, (tr_port_pins){.rvalid = 1, .rlast = 1});
    self.cycles += LATER;
    assert_string_equal(describe(&self, NULL), "");
    tr_monitor_close(self.monitor);
}

static void a_failed_assertion_names_its_part(void **state) {
    (void)state;
    board self;
    open_board(&self);
    assert_contains(describe(&self, "tr_spram.sv:9: in TOP.u_memory"), "board's memory");
    assert_contains(describe(&self, "tr_uart.sv:9: in TOP.u_uart"), "board's link");
    assert_contains(describe(&self, "tr_fifo.sv:9: in TOP.u_core.u_fifo"), "board's core");
    assert_string_equal(describe(&self, "tr_fifo.sv:9: in TOP.u_received"),
                        "\n  the core was not running a stream");
    tr_monitor_close(self.monitor);
}

int main(void) {
    ADD(an_unanswered_write_hangs_the_store_stage);
    ADD(a_beat_that_is_taken_back_blames_the_memory);
    ADD(a_link_that_waits_for_the_host_does_not_hang);
    ADD(a_failed_assertion_names_its_part);
    return run_added_tests();
}
