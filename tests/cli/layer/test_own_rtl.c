/* --rtl and --wave, on the smallest board, which Verilates fastest. */
#include "base/file.h"
#include "base/process.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define LAYER "dense:batch=3,in_channels=40,out_channels=12 --hw icebreaker"
/* A shift would hide a product that is off by one. */
#define UNSHIFTED \
    "dense:batch=8,in_channels=4,out_channels=12,shift=0,clip_min=-128 --hw icebreaker"

static const struct edit {
    const char *name, *file, *old, *new, *message;
    int status;
} edits[] = {
    {"min and max swapped", "core/tr_pkg.sv", "AluMin = 0, AluMax = 1", "AluMin = 1, AluMax = 0",
     "differs from the CPU reference", 1},
    {"ECP5 multipliers", "core/tr_core.sv", "FamilyGeneric", "FamilyEcp5", "", 0},
    {"Xilinx multipliers", "core/tr_core.sv", "FamilyGeneric", "FamilyXilinx", "", 0},
    {"a hang", "core/tr_tokens.sv", "|count_q", "1'b0", "the core hung", 1},
    {"a syntax error", "core/tr_tokens.sv", "endmodule", "end", "tr_tokens.sv:", 2},
};

static void is_simulated(void **state) {
    const struct edit *row = *state;
    edit_rtl(row->file, row->old, row->new);
    assert_contains(tilerig(row->status, "run " LAYER " --rtl mine --locate case").err,
                    row->message);
    if (row->status == 0) tilerig(0, "run " UNSHIFTED " --rtl mine");
    if (row->status == 1) {
        tilerig(0, "exec tilerig-failures/dense_3x40x12.rtl");
        tilerig(1, "exec tilerig-failures/dense_3x40x12.rtl --rtl mine --locate none");
    }
    const outcome tuned = tilerig(row->status, "tune " LAYER " --rtl mine --tuner grid --trials 3");
    assert_contains(tuned.err, row->message);
    assert_int_equal(tr_path_exists("rtl.dense.log"), row->status == 0);
}

static void a_core_may_lack_the_parameters_of_rescaling(void **state) {
    (void)state;
    bool succeeded;
    tr_buffer output = {0};
    edit_rtl("core/tr_core.sv", "HasAluScale", "HasAluScale");
    const char *const rename[] = {
        "sh", "-c", "sed -i 's/HasAluScale/OwnScale/g; s/RescaleLanes/OwnLanes/g' mine/*/*.sv",
        NULL};
    assert_ok(tr_process_run(rename, NULL, &output, &succeeded, &err));
    tr_buffer_free(&output);
    require(succeeded);
    const char *const run = "run " SOURCE_ROOT "/examples/shapes.tflite --hw icebreaker";
    assert_contains(tilerig(0, format("%s --rtl mine", run)).out, "rescales the sums of 7 layers");
}

static void two_processes_verilate_once(void **state) {
    (void)state;
    setenv("TILERIG_CACHE", "a cache", true);
    const pid_t other = start_tilerig("run " LAYER);
    const outcome first = await_tilerig(start_tilerig("run " LAYER)), second = await_tilerig(other);
    const outcome later = await_tilerig(start_tilerig("run " LAYER));
    setenv("TILERIG_CACHE", TEST_CACHE, true);
    require(first.status == 0 && second.status == 0 && later.status == 0);
    assert_int_equal(count_parts(format("%s%s%s", first.err, second.err, later.err), "Verilating"),
                     1);
}

static void writes_waves_without_changing_the_run(void **state) {
    (void)state;
    assert_string_equal(tilerig(0, "run " LAYER " --wave w.fst").out, tilerig(0, "run " LAYER).out);
    tr_buffer wave = {0};
    assert_ok(tr_file_read("w.fst", UINT32_MAX, &wave, &err));
    require(wave.size > 10000 && memmem(wave.data, 330, "fstWriter", 9));
    tr_buffer_free(&wave);
}

int main(void) {
    ADD_LONG_ROWS(is_simulated, edits, 1);
    ADD_LONG(a_core_may_lack_the_parameters_of_rescaling);
    ADD_LONG(two_processes_verilate_once);
    ADD(writes_waves_without_changing_the_run);
    return run_added_tests();
}
