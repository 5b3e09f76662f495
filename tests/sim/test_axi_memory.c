#include "sim/verilator/axi_memory.h"
#include "tests/support/check.h"

#define BURST(address, beats) \
    { .addr = (address), .len = (beats)-1, .size = 3, .burst = 1 }

/* What a faulty master offers in two cycles. */
static const struct violation {
    const char *name;
    uint32_t stall_percent;
    tr_core_outputs cycles[2];
    const char *message;
} violations[] = {
    {"read across a page", 0, {{.arvalid = 1, .ar = BURST(4088, 2)}}, "crosses a 4 KiB"},
    {"write across a page", 0, {{.awvalid = 1, .aw = BURST(4032, 9)}}, "crosses a 4 KiB"},
    {"narrow burst", 0, {{.arvalid = 1, .ar = {.size = 2, .burst = 1}}}, "ARSIZE 2"},
    {"VALID withdrawn", 50, {{.arvalid = 1, .ar = BURST(0, 1)}}, "AR channel changed"},
    {"address changed",
     50,
     {{.awvalid = 1, .aw = BURST(0, 1)}, {.awvalid = 1, .aw = BURST(8, 1)}},
     "AW channel changed"},
    {"data changed", 50, {{.wvalid = 1}, {.wvalid = 1, .w.data = {1}}}, "W channel changed"},
    {"WLAST missing", 0, {{.awvalid = 1, .aw = BURST(0, 1), .wvalid = 1}}, "WLAST is 0"},
};

static tr_axi_memory *new_memory(tr_dram *dram, uint32_t stall_percent) {
    tr_axi_memory *memory = keep(calloc(1, sizeof *memory));
    *dram = (tr_dram){keep(calloc(1, 8192)), 8192};
    *memory = (tr_axi_memory){
        .dram = dram, .bus_bytes = 8, .read_latency = 32, .stall_percent = stall_percent};
    return memory;
}

static tr_status tick(tr_axi_memory *memory, tr_core_inputs *in, const tr_core_outputs *out) {
    TR_TRY(tr_axi_memory_drive(memory, in, &err));
    return tr_axi_memory_observe(memory, in, out, &err);
}

static void is_reported(void **state) {
    const struct violation *row = *state;
    tr_dram dram;
    tr_axi_memory *memory = new_memory(&dram, row->stall_percent);
    tr_core_inputs in = {0};
    tr_status status = tick(memory, &in, &row->cycles[0]);
    if (!status) status = tick(memory, &in, &row->cycles[1]);
    assert_fails(status, TR_ERR_DEVICE, row->message);
}

static void a_read_takes_the_latency_and_then_a_beat_a_cycle(void **state) {
    (void)state;
    tr_dram dram;
    tr_axi_memory *memory = new_memory(&dram, 0);
    tr_core_inputs in = {0};
    assert_ok(tick(memory, &in, &(tr_core_outputs){.arvalid = 1, .ar = BURST(0, 4)}));
    for (uint32_t cycle = 1; cycle < 40; cycle++) {
        assert_ok(tick(memory, &in, &(tr_core_outputs){.rready = 1}));
        assert_int_equal(in.rvalid, cycle >= 32 && cycle < 36);
    }
    require(tr_axi_memory_is_idle(memory));
}

static void a_shared_memory_serves_the_read_the_refresh_and_then_the_write(void **state) {
    (void)state;
    tr_dram dram;
    tr_axi_memory *memory = new_memory(&dram, 0);
    memory->read_latency = 7;
    memory->shared = (tr_shared_memory){
        .burst_cycles = 6, .beat_cycles = 2, .refresh_period = 12, .refresh_cycles = 1};
    tr_core_inputs in = {0};
    const tr_core_outputs both = {.arvalid = 1,
                                  .ar = BURST(0, 4),
                                  .awvalid = 1,
                                  .aw = BURST(64, 1),
                                  .wvalid = 1,
                                  .w.last = 1};
    assert_ok(tick(memory, &in, &both));
    /* The read has cycles 0 to 13, the refresh 14, the write 15 to 22. */
    for (uint32_t cycle = 1; cycle < 27; cycle++) {
        assert_ok(tick(memory, &in, &(tr_core_outputs){.rready = 1, .bready = 1}));
        assert_int_equal(in.rvalid, cycle >= 7 && cycle <= 13 && cycle % 2);
        assert_int_equal(in.bvalid, cycle == 22);
        assert_int_equal(in.arready, cycle == 15 || (cycle >= 23 && cycle != 24));
    }
    require(tr_axi_memory_is_idle(memory));
}

int main(void) {
    ADD_ROWS(is_reported, violations);
    ADD(a_read_takes_the_latency_and_then_a_beat_a_cycle);
    ADD(a_shared_memory_serves_the_read_the_refresh_and_then_the_write);
    return run_added_tests();
}
