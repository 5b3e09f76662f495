/* The quantised modes on the RTL: their results, and their cycles against the timing model. */
#include "base/arith.h"
#include "base/random.h"
#include "driver/port/replay.h"
#include "isa/asm.h"
#include "sim/timing/timing.h"
#include "tests/support/machines.h"
#include "tests/support/own_rtl.h"
#include "tests/support/random_stream.h"

static const struct core {
    const char *name, *keys;
    const char *family; /* If not NULL, the array has the form that is synthesised for it. */
} cores[] = {
    {"8 lanes of 16", "", NULL},
    {"2 lanes of 8, for an ECP5",
     "LOG_BLOCK=3 RESCALE_LANES=2 LOG_UOP_BUFF_SIZE=13 LOG_INP_BUFF_SIZE=14 LOG_WGT_BUFF_SIZE=16 "
     "LOG_ACC_BUFF_SIZE=16 LOG_BUS_WIDTH=5 ALU_LANES=4 MUL=0 QUEUE_DEPTH=16 READ_LATENCY=7",
     "FamilyEcp5"},
    {"16 lanes of 16, for Xilinx, with INP deeper than ACC",
     "RESCALE_LANES=16 LOG_INP_BUFF_SIZE=16 LOG_ACC_BUFF_SIZE=14 LOG_BUS_WIDTH=7 MUL=0",
     "FamilyXilinx"},
    {"1 lane of 8, with small memories",
     "LOG_BLOCK=3 RESCALE_LANES=1 LOG_UOP_BUFF_SIZE=8 LOG_INP_BUFF_SIZE=10 LOG_WGT_BUFF_SIZE=12 "
     "LOG_ACC_BUFF_SIZE=12 QUEUE_DEPTH=4 READ_LATENCY=1 ALU_LANES=1 MUL=0",
     NULL},
};

static tr_port open_core(const struct core *row, const tr_hw *hw) {
    if (!row->family) return open_port("rtl", hw, 0);
    edit_rtl("core/tr_core.sv", "FamilyGeneric", row->family);
    const tr_device_spec spec = {.uri = "rtl", .hw = *hw, .rtl_folder = "mine"};
    const tr_port_driver *driver;
    tr_port port;
    assert_ok(tr_port_driver_find("rtl", &driver, &err));
    assert_ok(tr_port_open(driver, &spec, NULL, &port, &err));
    return port;
}

static uint64_t predict(const tr_case *made) {
    const tr_stream stream = tr_case_stream(made);
    uint64_t cycles;
    assert_ok(tr_timing_predict(&stream, NULL, &cycles, &err));
    return cycles;
}

/* Fails unless the core gives the functional simulator's result. Returns its cycles. */
static uint64_t run(tr_port *core, tr_case *made) {
    tr_port reference = open_port("sim:portable", &made->isa.hw, 0);
    tr_buffer image = {0};
    tr_run_report report;
    assert_ok(tr_replay(&reference, made, &made->after, &report, &err));
    made->has_after = true;
    assert_ok(tr_replay(core, made, &image, &report, &err));
    tr_buffer_free(&image);
    tr_port_close(&reference);
    return report.cycles;
}

enum { ELEMENTS = 32, HALF = ELEMENTS / 2 };

/* Fills the first ELEMENTS of each memory, runs `body` and stores OUT and then ACC's low bytes. The
 * micro-ops are all zeros. */
static tr_case surround(const tr_hw *hw, const char *body, tr_random *random) {
    const char *all = format("y_size=1 x_size=%d", ELEMENTS);
    const uint32_t bytes = (ELEMENTS + 4) * tr_hw_element_bytes(hw, TR_MEM_WGT);
    char *text = format(
        ".dram %u\nload inp dram_base=8 %s\nload wgt dram_base=4 %s push_next\n"
        "load uop y_size=1 x_size=4\nload acc dram_base=8 %s pop_prev\n%s"
        "load uop push_next\nstore out dram_base=64 %s pop_prev push_prev\n"
        "alu add use_imm uop_end=1 iter_out=1 iter_in=%d dst_factor_in=1 pop_next push_next\n"
        "store out dram_base=96 %s pop_prev push_prev\nfinish pop_next",
        bytes, all, all, all, body, all, ELEMENTS, all);
    tr_case made = {0};
    assert_ok(tr_assemble(text, "text", hw, &made, &err));
    tr_random_fill(random, made.before.data + 16, bytes - 16);
    return made;
}

/* Short instructions that depend on each other, with no transfer to hide a wrong cycle or a missed
 * hazard. Each GEMM reads one half of INP and writes the other. */
static const char *short_instructions(tr_random *random) {
    const char *body = "";
    uint32_t owed = 0;
    for (uint32_t i = 0; i < 60; i++) {
        const uint32_t half = tr_random_below(random, 2) * HALF, kind = tr_random_below(random, 12);
        uint32_t picks[9];
        for (size_t pick = 0; pick < TR_COUNT(picks); pick++)
            picks[pick] = tr_random_below(random, 12);
        const char *push = picks[0] < 2 ? " push_next\nstore out pop_prev push_prev" : "";
        if (i == 0 || kind < 4)
            body = format("%sconfig mode=%u output=%u prime=%u multiply=%u src_base=%u dst_base=%u "
                          "wgt_base=%u rounding=%u width=5 input_zero=3 weight_zero=-5 "
                          "clip_min=-128 clip_max=127%s\n",
                          body, 1 + picks[1] % 3, picks[2] % 4, picks[3] % 3, picks[4] == 0, half,
                          HALF - half, picks[5], picks[6] % 4, push);
        else if (kind < 11)
            body = format("%s%s uop_end=%u iter_out=%u iter_in=%u dst_factor_in=1 dst_factor_out=4 "
                          "src_factor_in=1 src_factor_out=4 wgt_factor_in=1%s\n",
                          body, picks[1] % 2 ? "gemm" : "gemm_set", 1 + picks[2] % 3,
                          1 + picks[3] % 2, 1 + picks[4] % 4, push);
        else
            body = format("%s%s%s\n", body,
                          picks[1] % 2 ? "load uop"
                                       : "alu shr use_imm imm=3 uop_end=1 iter_out=1 iter_in=1",
                          push);
        owed += *push != '\0';
    }
    for (; owed > 0; owed--)
        body = format("%sload uop pop_next\n", body);
    return body;
}

static void agrees_with_both_simulators(void **state) {
    const struct core *row = *state;
    const tr_hw hw = hardware(row->keys);
    tr_port core = open_core(row, &hw);
    uint64_t cycles = 0, error = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        tr_case made = random_stream(&hw, seed, 150);
        const uint64_t measured = run(&core, &made), predicted = predict(&made);
        cycles += measured;
        error += TR_MAX(measured, predicted) - TR_MIN(measured, predicted);
        tr_case_free(&made);
    }
    print_message("the model is off by %zu of %zu cycles\n", (size_t)error, (size_t)cycles);
    assert_in_range(error, 0, cycles / 200);
    tr_random random = {1};
    for (uint32_t i = 0; i < 30; i++) {
        tr_case made = surround(&hw, short_instructions(&random), &random);
        assert_int_equal(run(&core, &made), predict(&made));
        tr_case_free(&made);
    }
    tr_port_close(&core);
}

#define LOOP "iter_out=2 iter_in=8 dst_factor_out=8 dst_factor_in=1\n"

/* The figures of docs/hardware.md, for the default core. */
static const struct cost {
    const char *name, *text;
    uint64_t cycles;
} costs[] = {
    {"a config and a GEMM add 5 cycles", "config mode=sum output=out\ngemm uop_end=3 " LOOP,
     48 + 5},
    {"a GEMM alone adds 3", "gemm uop_end=3 " LOOP, 48 + 3},
    {"results for INP drain first", "config mode=sum output=inp dst_base=16\ngemm uop_end=3 " LOOP,
     48 + 13},
    {"a rescaled result takes at least 2 cycles", "gemm uop_end=1 " LOOP, 15 * 2 + 1 + 3},
    {"a sum for ACC takes 1", "config mode=sum\ngemm uop_end=1 " LOOP, 16 + 5},
};

static void each_repeat_costs(void **state) {
    const struct cost *row = *state;
    const tr_hw hw = tr_hw_default();
    tr_port core = open_port("rtl", &hw, 0);
    tr_random random = {1};
    uint64_t cycles[2];
    const char *body =
        format("config mode=sum output=out\n%s%s%s", row->text, row->text, row->text);
    for (size_t i = 0; i < TR_COUNT(cycles); i++) {
        /* Empty stores, which run beside the compute stage, give both streams one length. */
        const char *filler = strstr(row->text, "config") ? "store out\nstore out\n" : "store out\n";
        tr_case made = surround(&hw, format("%s%s", body, i ? row->text : filler), &random);
        cycles[i] = run(&core, &made);
        tr_case_free(&made);
    }
    assert_int_equal(cycles[1] - cycles[0], row->cycles);
    tr_port_close(&core);
}

int main(void) {
    ADD_LONG_ROWS(agrees_with_both_simulators, cores, 1);
    ADD_ROWS(each_repeat_costs, costs);
    return run_added_tests();
}
