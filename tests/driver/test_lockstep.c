/* The lock-step search on the stock core. To make the two disagree, the simulator is given another
 * stream or another image than the core. */
#include "driver/locate/lockstep.h"
#include "isa/asm.h"
#include "tests/support/random_stream.h"

#define ONE_RESULT                                                                          \
    ".dram 2048\n.uop 0 wgt=1\n.data 16 14\n.data 256 05000000 01000000 01\n.data 512 03\n" \
    "load uop y_size=1 x_size=1\n"                                                          \
    "load inp dram_base=1 y_size=1 x_size=1\n"                                              \
    "load wgt dram_base=1 y_size=1 x_size=2 push_next\n"                                    \
    "config mode=sum output=out rounding=even input_zero=2 output_zero=1 clip_max=127 "     \
    "pop_prev\n"                                                                            \
    "gemm_set uop_end=1 iter_out=1 iter_in=1\n"                                             \
    "config\n"                                                                              \
    "gemm_set uop_end=1 iter_out=1 iter_in=1\n"                                             \
    "gemm uop_end=1 iter_out=1 iter_in=40\n"                                                \
    "requant uop_end=1 iter_out=1 iter_in=1 shift=5 clip_max=127 push_next\n"               \
    "store out dram_base=64 y_size=1 x_size=1 pop_prev push_prev\n"                         \
    "finish pop_next\n"

static const struct row {
    const char *name, *in_core, *in_simulator, *words;
} rows[] = {
    {"a load", ".data 16 14", ".data 16 15",
     "is 1:\n    load inp dram_base=1 y_size=1 x_size=1\n    in cycle # it writes 20 to inp[0] "
     "lane 0, but the right value is 21"},
    {"requant", "shift=5", "shift=6",
     "in cycle # it writes 76 to acc[0] lane 0, but the right value is 38"},
    {"a result that follows its gemm's end", "output_zero=1", "output_zero=2",
     "is 4:\n    gemm_set uop_end=1 iter_out=1 iter_in=1\n    in cycle # it writes 31 to out[0] "
     "lane 0, but the right value is 32"},
    {"the first wrong step of a loop", "gemm uop_end=1 iter_out=1 iter_in=40",
     "gemm_set uop_end=1 iter_out=1 iter_in=40",
     "it writes 120 to acc[0] lane 0, but the right value is 60"},
    {"a missing write", "iter_in=1 shift", "iter_in=2 dst_factor_in=1 shift",
     "it ends without writing # to acc[1] lane 0"},
    {"an extra write", "dram_base=64", "dram_base=65",
     "it writes 76 to DRAM byte 1024, which it should not write"},
};

static tr_case assemble(const char *old, const char *new) {
    const char *text = ONE_RESULT, *at = assert_contains(text, old);
    const tr_hw hw = tr_hw_default();
    tr_case made = {0};
    assert_ok(tr_assemble(format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old)), "text",
                          &hw, &made, &err));
    return made;
}

static tr_finding compare(tr_case *in_core, const tr_case *in_simulator, uint32_t stall_percent) {
    const tr_device_spec spec = {.uri = "rtl", .seed = 3, .stall_percent = stall_percent};
    const tr_locate_request request = {&spec, .failed = in_core,
                                       .expects_model_cycles = in_core->isa.hw.read_latency !=
                                                               in_simulator->isa.hw.read_latency};
    tr_replayer replayer = {.request = &request};
    tr_reference reference;
    tr_outcome outcome;
    tr_finding finding;
    bool legal;
    tr_finding_clear(&finding);
    assert_ok(tr_replayer_expect(&replayer, in_core, &legal, &err));
    require(legal);
    assert_ok(tr_reference_open(&reference, in_simulator, &err));
    assert_ok(tr_replayer_prepare(&replayer, &err));
    assert_ok(tr_lockstep(&replayer, in_core, &reference, &outcome, &finding, &err));
    assert_int_equal(outcome.status, TR_OK);
    tr_reference_close(&reference);
    tr_replayer_close(&replayer);
    return finding;
}

/* A # in the words stands for any number. */
static void is_named(void **state) {
    const struct row *row = *state;
    tr_case in_core = assemble("", ""), in_simulator = assemble(row->in_core, row->in_simulator);
    const tr_finding finding = compare(&in_core, &in_simulator, 0);
    tr_buffer text = {0};
    tr_finding_describe(&finding, &text);
    const size_t before = strcspn(row->words, "#");
    const char *at = assert_contains(keep(text.data), format("%.*s", (int)before, row->words));
    if (row->words[before]) assert_contains(at + before, row->words + before + 1);
    assert_in_range(finding.cycle, 50, 400);
    tr_case_free(&in_core);
    tr_case_free(&in_simulator);
}

static void the_first_late_instruction_is_named(void **state) {
    (void)state;
    tr_case in_core = assemble("", ""), in_model = assemble("", "");
    in_core.isa.hw.read_latency += 5;
    const tr_finding finding = compare(&in_core, &in_model, 0);
    assert_int_equal(finding.kind, TR_FOUND_LATE);
    assert_int_equal(finding.insn.index, 0);
    assert_int_equal(finding.cycle, finding.wanted + 2 * INT64_C(5)); /* Its fetch, and its data. */
    tr_case_free(&in_core);
    tr_case_free(&in_model);
}

static void the_stock_core_is_never_blamed(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    for (uint32_t seed = 0; seed < 6; seed++) {
        tr_case made = random_stream(&hw, seed, 150);
        const tr_finding finding = compare(&made, &made, seed % 2 * 40);
        tr_buffer text = {0};
        tr_finding_describe(&finding, &text);
        if (finding.kind) stop("seed %u: %s", seed, text.data);
        tr_buffer_free(&text);
        tr_case_free(&made);
    }
}

int main(void) {
    ADD_ROWS(is_named, rows);
    ADD(the_first_late_instruction_is_named);
    ADD(the_stock_core_is_never_blamed);
    return run_added_tests();
}
