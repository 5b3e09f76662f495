/* `verify` passes the stock core, says what it left out, and fails a broken one. */
#include "base/file.h"
#include "base/folder.h"
#include "tests/support/machines.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

enum { STAGE_COUNT = 10, VECTORS = 2, RANDOM = 3, LAYERS = 8 };

static void the_stock_core_passes(void **state) {
    (void)state;
    const char *out = tilerig(0, "verify --stages errors,vectors,layers --json --junit v.xml").out;
    assert_int_equal(count_parts(out, "\"result\": \"passed\""), 3);
    /* Three of the 43 are for smaller buffers, and so are encoded again. */
    assert_int_equal(number_at(out, 1, "passed"), 43);
    assert_int_equal(number_at(out, 1, "skipped"), 18);
    assert_contains(text_at(out, 1, "skipped_checks.4x8-top-indices"), "4x8x8");
    assert_int_equal(number_at(out, 2, "skipped"), 0);
    assert_contains(read_text("v.xml"), "failures=\"0\" errors=\"0\" skipped=\"18\"");
    assert_contains(read_text("v.xml"), "classname=\"rtl.vectors\" name=\"1x16-mlp\"");
}

static void the_simulator_is_not_compared_with_itself(void **state) {
    (void)state;
    const char *out = tilerig(0, "verify -d sim --json").out;
    assert_string_equal(text_at(out, VECTORS, "result"), "passed");
    assert_string_equal(text_at(out, RANDOM, "result"), "skipped");
    assert_string_equal(text_at(out, LAYERS, "result"), "passed");
}

static void a_run_that_checks_nothing_fails_in_junit_too(void **state) {
    (void)state;
    assert_contains(tilerig(1, "verify -d sim --stages random --junit v.xml").err,
                    "sim is not verified");
    assert_contains(read_text("v.xml"), "failures=\"1\"");
    assert_contains(tilerig(1, "verify -d sim --tolerance 1").err, "--tolerance applies to none");
}

static void save_vector(const char *folder, bool is_wrong) {
    tr_case vector = read_vector("1x16-gemm-one-step");
    if (is_wrong) vector.after.data[753 * 16 + 3] ^= 1;
    assert_ok(tr_case_write(&vector, folder, &err));
    tr_case_free(&vector);
}

static void own_vectors_must_run_on_some_machine(void **state) {
    (void)state;
    save_vector("own/right", false);
    assert_contains(tilerig(1, "verify -d sim --hw icebreaker --vectors own").err,
                    "none of the cases of --vectors");
    tilerig(0, "verify -d sim --hw icebreaker --hw default --vectors own");
}

static void every_slice_of_a_vector_runs(void **state) {
    (void)state;
    save_vector("own/pair/slice-1", false);
    save_vector("own/pair/slice-2", true);
    assert_contains(tilerig(1, "verify -d sim --vectors own").err, "vectors: pair: 1 of ");
}

/* Only one check starts within a nanosecond, and it is given up. */
static void a_stage_that_the_budget_cuts_off_has_not_passed(void **state) {
    (void)state;
    const outcome cut = tilerig(1, "verify --budget 1e-9 --json --junit v.xml");
    assert_contains(text_at(cut.out, 0, "detail"), "cut short after 0 of 6 checks");
    assert_int_equal(count_parts(cut.out, "\"result\": \"not run\""), STAGE_COUNT);
    assert_contains(cut.err, "compared nothing");
    assert_contains(read_text("v.xml"), "failures=\"11\"");
}

static void a_wrong_result_gives_the_command_that_repeats_it(void **state) {
    (void)state;
    save_vector("own/wrong", true);
    const outcome failed =
        tilerig(1, "verify --vectors own --fail-fast --seed 7 --tolerance 2.5 --json");
    assert_contains(failed.err, "--tolerance 2.5 --seed 7");
    assert_contains(failed.err, "error: vectors: wrong: 1 of ");
    assert_string_equal(text_at(failed.out, RANDOM, "result"), "not run");
    const char *repeat = format("%s", text_at(failed.out, VECTORS, "repeat"));
    assert_contains(tilerig(1, format("%s --csv", repeat + strlen("tilerig "))).out, "byte 12051");
}

/* Otherwise a short budget would end while a stage is still among the checks that it skips. */
static void a_stage_goes_on_until_it_has_compared_something(void **state) {
    (void)state;
    tr_case other = read_vector("4x8-top-indices");
    for (int i = 0; i < 4; i++)
        assert_ok(tr_case_write(&other, format("own/other-%d", i), &err));
    tr_case_free(&other);
    save_vector("own/wrong", true);
    const char *out = tilerig(1, "verify -d sim --vectors own --fail-fast --json").out;
    assert_int_equal(number_at(out, VECTORS, "skipped"), 4);
    assert_int_equal(number_at(out, LAYERS, "passed"), 1);
}

static void bad_input_is_refused(void **state) {
    (void)state;
    assert_ok(tr_folder_make("empty", &err));
    assert_contains(tilerig(2, "verify --stages vectors,layer").err, "no stage \"layer\"");
    assert_contains(tilerig(2, "verify --vectors empty").err, "holds no case folders");
    assert_contains(tilerig(2, "verify --budget soon").err, "--budget");
    assert_ok(tr_file_replace("empty/tr_core.sv", "", 0, &err));
    assert_contains(tilerig(2, "verify --rtl empty --junit empty/tr_core.sv").err,
                    "would overwrite a source file");
    assert_contains(tilerig(2, "verify -d cpu").err, "runs no instruction streams");
    assert_contains(tilerig(2, "verify -d sim --coverage").err, "only the rtl device");
}

static void every_stage_passes_and_repeats_alone(void **state) {
    (void)state;
    const char *out = tilerig(0, "verify --json").out;
    assert_int_equal(count_parts(out, "\"result\": \"passed\""), STAGE_COUNT);
    const double cycles = number_at(out, 6, "cycles");
    require(cycles == number_at(tilerig(0, "verify --stages addresses --json").out, 0, "cycles"));
}

/* The faults are in one copy of the smallest core, and each shows in another stage. */
static void a_broken_core_fails(void **state) {
    (void)state;
    edit_rtl(
        "core/tr_regs.sv", "  logic unused;",
        "  always_ff @(posedge clk_i) if (rst_ni) begin\n"
        "    if (error_i == tr_pkg::ErrStorePad) $c(\"abort();\");\n"
        "    if (write_ready_o && write_offset == 8'hFC) $c(\"for (volatile int i = 0; !i;);\");\n"
        "  end\n"
        "  logic unused;");
    const char *const edits[] = {
        "sed",
        "-i",
        "-e",
        "s/inner_q == loop_i.iter_in/14'(inner_q[12:0]) == loop_i.iter_in/",
        "-e",
        "s/AddrWidth'(insn_i.x_stride)/AddrWidth'(insn_i.x_stride[12:0])/",
        "mine/core/tr_loop.sv",
        "mine/core/tr_bursts.sv",
        NULL};
    run_tool(edits, NULL, true);
    const outcome failed = tilerig(1, "verify --hw icebreaker --rtl mine --locate case --stages "
                                      "registers,errors,limits,addresses,layers --json");
    assert_contains(text_at(failed.out, 0, "error"), "endless loop");
    assert_contains(text_at(failed.out, 1, "error"), "the model crashed");
    assert_contains(text_at(failed.out, 2, "error"), "the core hung");
    assert_string_equal(text_at(failed.out, 3, "check"), "longest strides");
    assert_string_equal(text_at(failed.out, 4, "result"), "passed");
    assert_contains(text_at(failed.out, 3, "finding.text"), "load inp");
    tilerig(1, "exec tilerig-failures/verify.rtl --rtl mine --locate none");
    assert_contains(tilerig(0, "disasm tilerig-failures/verify.rtl/shrunk").out,
                    ".name \"shrunk\"");
    assert_contains(failed.err, "--hw icebreaker --rtl mine --seed 204 --stages addresses");
    /* A failure is not saved over the cases that the command reads. */
    assert_contains(tilerig(1, "verify --hw icebreaker --rtl mine --locate case --stages vectors "
                               "--vectors tilerig-failures")
                        .err,
                    "exec tilerig-failures/verify.rtl.2 ");
}

static void checks_name_the_instruction_in_their_own_streams(void **state) {
    (void)state;
    edit_rtl("core/tr_regs.sv", "halt_o && bus_idle_i", "halt_o && (bus_idle_i || !running_q)");
    run_tool((const char *const[]){"sed", "-i", "s/(LogAccDepth + 1)/(LogAccDepth + 2)/",
                                   "mine/core/tr_dispatch.sv", NULL},
             NULL, true);
    const char *out =
        tilerig(1, "verify --hw icebreaker --rtl mine --stages registers,errors --json").out;
    assert_string_equal(text_at(out, 0, "finding.kind"), "stop");
    assert_contains(text_at(out, 0, "finding.cause"), " burst at 0x");
    require(number_at(out, 0, "finding.cycle") > 0);
    assert_string_equal(text_at(out, 1, "finding.kind"), "wrong_refusal");
    assert_contains(text_at(out, 1, "finding.assembly"), "store out");
    assert_contains(text_at(out, 1, "error"),
                    format("at instruction %.0f:", number_at(out, 1, "finding.instruction")));
}

static void coverage_grows_with_the_stages(void **state) {
    (void)state;
    const char *const command = "verify --hw icebreaker --coverage --json --stages addresses";
    const char *few = tilerig(0, command).out;
    const char *more = tilerig(0, format("%s,errors --coverage-data all.dat", command)).out;
    const double covered = number_at(few, count_parts(few, "\n") - 1, "lines_covered");
    require(covered > 0);
    /* The noise at the start would toggle every bit. */
    require(number_at(few, count_parts(few, "\n") - 1, "toggle_coverage") < 0.95);
    require(number_at(more, count_parts(more, "\n") - 1, "lines_covered") > covered);
    assert_contains(more, "\"file\": \"tr_dispatch.sv\"");
    const char *const annotate[] = {"verilator_coverage", "--write-info", "all.info", "all.dat",
                                    NULL};
    run_tool(annotate, NULL, true);
    assert_contains(read_text("all.info"), "tr_dispatch.sv");
}

int main(void) {
    ADD(the_stock_core_passes);
    ADD(the_simulator_is_not_compared_with_itself);
    ADD(a_run_that_checks_nothing_fails_in_junit_too);
    ADD(own_vectors_must_run_on_some_machine);
    ADD(every_slice_of_a_vector_runs);
    ADD(a_stage_that_the_budget_cuts_off_has_not_passed);
    ADD(a_wrong_result_gives_the_command_that_repeats_it);
    ADD(a_stage_goes_on_until_it_has_compared_something);
    ADD(bad_input_is_refused);
    ADD_LONG(every_stage_passes_and_repeats_alone);
    ADD_LONG(a_broken_core_fails);
    ADD_LONG(checks_name_the_instruction_in_their_own_streams);
    ADD_LONG(coverage_grows_with_the_stages);
    return run_added_tests();
}
