/* What `run`, `exec` and `tune` say of the first wrong instruction. The long tests share one core,
 * which has four faults that do not meet. */
#include <unistd.h>

#include "base/file.h"
#include "driver/locate/locate.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define LAYER "dense:in_channels=512,out_channels=16,name=fc"
#define CORE " --hw small.json --rtl mine"
#define FOLDER "tilerig-failures/fc.rtl"

static void replace_in(const char *path, const char *old, const char *new) {
    const char *text = read_text(path), *at = assert_contains(text, old);
    write_text(path, format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old)));
}

static void break_the_core(void) {
    write_text("small.json",
               "{\"LOG_BLOCK\": 3, \"LOG_INP_BUFF_SIZE\": 14, \"LOG_WGT_BUFF_SIZE\": 15, "
               "\"LOG_ACC_BUFF_SIZE\": 15, \"RESCALE_LANES\": 2, \"MUL\": 0}");
    /* REQUANT reads 19 bits of a sum. */
    edit_rtl("core/tr_requant.sv", "<= sum_i +", "<= 32'($signed(sum_i[18:0])) +");
    /* Results that stay on the chip are wrong. Only a whole network has those. */
    replace_in("mine/core/tr_compute.sv", "InpIndexBits'(inp_write_index)",
               "InpIndexBits'(inp_write_index) ^ InpIndexBits'(1)");
    /* A load of ACC_8BIT never ends. */
    replace_in("mine/core/tr_compute.sv", "asking || filling",
               "(active && is_load && insn_i.memory_type == tr_pkg::MemAcc8) || asking || filling");
    /* Long loads are slow. */
    replace_in("mine/core/tr_read_port.sv", "(2 * Outstanding,", "(Outstanding,");
    require(symlink(SOURCE_ROOT "/examples/shapes.tflite", "shapes.tflite") == 0);
}

/* The line that `disasm` prints for the named instruction. */
static const char *instruction_of(const char *json, size_t line) {
    const double number = number_at(json, line, "finding.instruction");
    return format("%s  # %.0f\n", text_at(json, line, "finding.assembly"), number);
}

static void a_layer_blames_requant(void **state) {
    (void)state;
    break_the_core();
    const outcome ran = tilerig(1, "run " LAYER CORE " --json --junit j.xml");
    assert_contains(ran.err, ", of layer fc:\n    requant ");
    assert_contains(read_text("j.xml"), "the first wrong instruction is");
    assert_contains(tilerig(0, "disasm --no-data " FOLDER).out, instruction_of(ran.out, 0));
    assert_string_equal(text_at(ran.out, 0, "finding.memory"), "acc");
    assert_string_equal(text_at(ran.out, 0, "finding.method"), "probes");
    assert_int_equal(number_at(ran.out, 0, "finding.shrunk_instructions"), 5);
    const double cycle = number_at(ran.out, 0, "finding.cycle");
    assert_int_equal(number_at(ran.out, 0, "finding.wave_first_cycle"), cycle - 200);
    require(tr_path_is_file(text_at(ran.out, 0, "finding.wave")));
    assert_int_equal(count_files(FOLDER "/shrunk/*"), 5);

    /* The small case fails only on the broken core, and replaying it does not replace it. */
    const char *small = read_text(FOLDER "/shrunk/case.json");
    write_text(FOLDER "/shrunk/case.json",
               format("{\"name\": \"fc\", %s", assert_contains(small, "\"config\"")));
    tilerig(0, "exec " FOLDER "/shrunk -d sim");
    const outcome again = tilerig(1, "exec " FOLDER "/shrunk --rtl mine --locate case --json");
    assert_int_equal(count_parts(again.err, "error:"), 1);
    assert_contains(text_at(again.out, 0, "finding.assembly"), "requant");
    assert_string_equal(text_at(again.out, 0, "finding.shrunk"), FOLDER ".2/shrunk");
    assert_contains(read_text(FOLDER "/shrunk/case.json"), "\"fc\",");

    tr_case failed = {0};
    const tr_device_spec spec = {.uri = "rtl", .rtl_folder = "mine", .hw = tr_hw_default()};
    tr_finding found;
    assert_ok(tr_case_read(FOLDER, &spec.hw, &failed, &err));
    assert_ok(
        tr_locate(&(tr_locate_request){&spec, &failed, .by_bisection = true}, NULL, &found, &err));
    require(found.by_bisection);
    assert_int_equal(found.insn.index, number_at(ran.out, 0, "finding.instruction"));
    tr_case_free(&failed);
}

static void a_layer_after_a_wrong_one_is_still_explained_from_the_rtl(void **state) {
    (void)state;
    break_the_core();
    const char *small = "dense:in_channels=8,out_channels=8";
    const char *rows =
        tilerig(1, format("run " LAYER " %s" CORE " --locate instruction --explain --json", small))
            .out;
    assert_string_equal(text_at(rows, 0, "finding.method"), "probes");
    assert_string_equal(text_at(rows, 1, "explain.source"), "rtl");
}

static void a_network_whose_layers_are_right_alone(void **state) {
    (void)state;
    break_the_core();
    const outcome ran = tilerig(1, "run shapes.tflite" CORE " --locate case --json");
    const size_t last = count_parts(ran.out, "\n") - 1;
    assert_contains(ran.err, "every layer alone is right");
    assert_contains(text_at(ran.out, last, "finding.layer"), "shapes.");
    assert_string_equal(text_at(ran.out, last, "finding.memory"), "inp");
    assert_contains(tilerig(0, "disasm --no-data tilerig-failures/shapes.rtl").out,
                    instruction_of(ran.out, last));
    assert_in_range(number_at(ran.out, last, "finding.shrunk_instructions"), 3, 16);
    tilerig(1, "exec tilerig-failures/shapes.rtl/shrunk --rtl mine --locate none");

    tilerig(0, "compile shapes.tflite --hw small.json -o s.tilerig");
    const outcome bundle = tilerig(1, "run s.tilerig --rtl mine --locate instruction --json");
    assert_string_equal(text_at(bundle.out, 0, "finding.memory"), "inp");
}

static void a_hang_is_named_with_its_stage(void **state) {
    (void)state;
    break_the_core();
    write_text("hang.s", ".dram 256\nload inp y_size=1 x_size=1 push_next\n"
                         "load acc_8bit y_size=1 x_size=1 pop_prev push_next\n"
                         "store out dram_base=8 y_size=1 x_size=1 pop_prev push_prev\n"
                         "finish pop_next\n");
    tilerig(0, "asm hang.s --hw small.json -o hang");
    const outcome ran = tilerig(1, "exec hang --rtl mine --locate case --json");
    assert_contains(ran.err, "the compute stage hangs in cycle ");
    assert_contains(ran.err, ": it waits for its load to complete\n"
                             "    the store stage is at instruction 2 (store)\n"
                             "  a case of 2 instructions");
    assert_int_equal(number_at(ran.out, 0, "finding.instruction"), 1);
}

static void a_slow_core_fails_only_with_a_tolerance(void **state) {
    (void)state;
    break_the_core();
    write_text("slow.s", ".dram 16384\nload uop\nload wgt y_size=1 x_size=256 push_next\n"
                         "finish pop_prev\n.expect\n");
    tilerig(0, "asm slow.s --hw small.json -o own/slow");
    const char *verify = "verify --stages vectors --vectors own" CORE;
    tilerig(0, verify);
    tilerig(0, format("%s --tolerance 100", verify));
    const char *said = tilerig(1, format("%s --tolerance 1", verify)).err;
    assert_contains(said, "more than the timing model's");
    assert_contains(said, "the first wrong instruction is 1:\n    load wgt");
}

static void tune_prints_the_command(void **state) {
    (void)state;
    break_the_core();
    const char *said = tilerig(1, "tune " LAYER CORE " --tuner grid --trials 1").err;
    const char *command = strstr(assert_contains(said, "of a failed trial: tilerig run"), " run");
    const char *line = format("%s%.*s --locate instruction", program_in_use(),
                              (int)strcspn(command, "\n"), command);
    assert_contains(run_tool((const char *[]){"sh", "-c", line, NULL}, NULL, false),
                    ":\n    requant ");
}

static void a_wrong_expectation_is_not_blamed_on_the_core(void **state) {
    (void)state;
    write_text("case.s", ".dram 64\nfinish\n.expect\n.data 0 01\n");
    tilerig(0, "asm case.s -o case");
    const outcome ran = tilerig(1, "exec case --json");
    assert_contains(ran.err, "first at byte 0");
    assert_contains(ran.err, "the fault is in the stream or in its expected result");
    assert_string_equal(text_at(ran.out, 0, "finding.kind"), "nothing");
    require(!tr_path_exists("tilerig-failures"));
    require(!strstr(tilerig(1, "exec case --locate none").err, "wrong instruction"));
    require(!strstr(tilerig(1, "exec case -d sim").err, "wrong instruction"));
    assert_contains(tilerig(2, "exec case --locate all").err, "none, instruction, case or wave");
}

int main(void) {
    ADD(a_wrong_expectation_is_not_blamed_on_the_core);
    ADD_LONG(a_layer_blames_requant);
    ADD_LONG(a_layer_after_a_wrong_one_is_still_explained_from_the_rtl);
    ADD_LONG(a_network_whose_layers_are_right_alone);
    ADD_LONG(a_hang_is_named_with_its_stage);
    ADD_LONG(a_slow_core_fails_only_with_a_tolerance);
    ADD_LONG(tune_prints_the_command);
    return run_added_tests();
}
