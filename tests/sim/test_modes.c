/* Each quantised mode on every kernel and on the RTL, against values worked out by hand. */
#include "driver/port/replay.h"
#include "sim/functional/kernel.h"
#include "tests/support/machines.h"

enum { BLOCK = 16, RESULTS = 4, INP = 1024, ACC = 2048, WGT = 4096, TABLE = 8192, OUT = 12288 };

/* Every lane holds the same values. */
static const int8_t inputs[8] = {10, -20, 30, 5, 7, -128, 127, 0};
static const int32_t accumulators[RESULTS] = {1, 0x1FFFE, 100, INT32_MAX};

/* WGT holds the parameters, the identity, a matrix of ones, and taps of 1, 2 and -1 by age. The
 * table maps a byte to its complement. Micro-ops 0 to 2 take three inputs through the identity. */
#define PROLOGUE                                                                                   \
    ".dram 16384\n.uop 0 wgt=1\n.uop 1 src=1 wgt=1 dst=9\n.uop 2 src=2 wgt=1\n.uop 3 wgt=2\n"      \
    ".uop 4 wgt=3\n.uop 5 wgt=3 src=3 dst=1\nload uop y_size=1 x_size=6\n"                         \
    "load acc dram_base=32 y_size=1 x_size=4\nload table dram_base=8192 y_size=1 x_size=256\n"     \
    "load inp dram_base=64 y_size=1 x_size=8\nload wgt dram_base=16 y_size=1 x_size=4 push_next\n" \
    "load uop pop_prev\n"
#define EPILOGUE                                                                           \
    "\nload uop push_next\nstore out pop_prev push_prev dram_base=768 y_size=1 x_size=4\n" \
    "finish pop_next"
#define FULL " clip_min=-128 clip_max=127"
#define EACH " iter_out=1 iter_in=4 dst_factor_in=1 src_factor_in=1"
#define SHOW_ACC "\nalu add use_imm uop_end=1 iter_out=1 iter_in=4 dst_factor_in=1"

static const struct example {
    const char *name, *text;
    int32_t bias, multiplier, shift;
    int8_t wanted[RESULTS];
} examples[] = {
    {"a sum takes no dst from its micro-ops",
     "config mode=sum output=out" FULL "\ngemm_set uop_end=3" EACH,
     0,
     1,
     0,
     {20, 15, 42, -116}},
    {"bias, multiplier, shift and output zero",
     "config mode=sum output=out rounding=down output_zero=-3" FULL "\ngemm_set uop_end=1" EACH,
     2,
     3,
     2,
     {6, -17, 21, 2}},
    {"both zero points",
     "config mode=sum output=out input_zero=8 weight_zero=-1" FULL
     "\ngemm_set uop_bgn=3 uop_end=4" EACH,
     0,
     1,
     4,
     {4, -56, 44, -6}},
    {"gemm starts from acc, and the sum wraps",
     "config mode=sum output=out" FULL "\ngemm uop_end=1" EACH,
     0,
     1,
     1,
     {6, 127, 65, -128}},
    {"boost",
     "config mode=sum output=out boost" FULL "\ngemm_set uop_end=1" EACH,
     0,
     1,
     13,
     {20, -40, 60, 10}},
    {"multiply takes the low 16 bits",
     "config mode=sum output=out multiply" FULL "\ngemm uop_end=1" EACH,
     1,
     77,
     0,
     {11, 38, 127, -6}},
    {"multiply does nothing without a rescale",
     "config mode=sum multiply\ngemm uop_end=1" EACH SHOW_ACC,
     0,
     0,
     0,
     {11, -22, -126, 4}},
    {"the clip and then the table",
     "config mode=sum output=out use_table clip_min=-7 clip_max=20\ngemm_set uop_end=1" EACH,
     0,
     1,
     0,
     {-11, 6, -21, -6}},
    {"clip_max wins",
     "config mode=sum output=out clip_min=9 clip_max=-9\ngemm_set uop_end=1" EACH,
     0,
     1,
     0,
     {-9, -9, -9, -9}},
    {"a saturated value does not wrap at the zero point",
     "config mode=sum output=out output_zero=100" FULL "\ngemm_set uop_end=1" EACH,
     0,
     INT32_MAX,
     0,
     {127, -128, 127, 127}},
    {"reset gives the bias",
     "config mode=sum output=out input_zero=9" FULL "\ngemm_set reset uop_end=3" EACH,
     21,
     2,
     0,
     {42, 42, 42, 42}},
    {"reset keeps acc",
     "config mode=sum\ngemm reset uop_end=1" EACH SHOW_ACC,
     0,
     0,
     0,
     {1, -2, 100, -1}},
    {"out does not follow acc",
     "config mode=sum\ngemm_set uop_end=1" EACH,
     0,
     0,
     0,
     {1, -2, 100, -1}},
    {"acc does not follow out",
     "config mode=sum output=out" FULL "\ngemm_set uop_end=1" EACH SHOW_ACC,
     0,
     1,
     0,
     {1, -2, 100, -1}},
    {"rescaled acc has no zero point or clip",
     "config mode=sum output=acc_rescaled output_zero=1\ngemm_set uop_end=1" EACH SHOW_ACC,
     0,
     9,
     0,
     {90, 76, 14, 45}},
    {"an acc index wraps",
     "config mode=sum dst_base=2047 src_base=1\ngemm_set uop_end=1" EACH SHOW_ACC,
     0,
     0,
     0,
     {30, 5, 7, -1}},
    {"results in inp feed a plain gemm",
     "config mode=sum output=inp dst_base=1 src_base=4" FULL
     "\ngemm_set uop_end=1 iter_out=2 iter_in=1 dst_factor_out=2 "
     "src_factor_out=3\nconfig\ngemm_set uop_end=1" EACH,
     1,
     2,
     0,
     {10, 16, 30, 2}},
    {"wgt_base moves the weights",
     "config mode=sum wgt_base=1\ngemm_set uop_end=1" EACH SHOW_ACC,
     0,
     0,
     0,
     {-96, -64, -32, 80}},
    {"max ignores weight_zero",
     "config mode=max output=out input_zero=20 weight_zero=5" FULL "\ngemm_set uop_end=2" EACH,
     0,
     1,
     0,
     {-10, 10, 10, -13}},
    {"max starts from acc",
     "config mode=max output=out" FULL "\ngemm uop_end=2" EACH,
     0,
     1,
     0,
     {10, 127, 100, 127}},
    {"a window starts empty",
     "config mode=window output=out width=8" FULL "\ngemm_set uop_bgn=4 uop_end=5" EACH,
     0,
     1,
     0,
     {10, 0, -20, 85}},
    /* Less the zero point, the columns are 0, 9, -21, 29, 0 and 0. */
    {"a window is primed and padded",
     "config mode=window output=out prime=2 pad_before=1 width=3 input_zero=1" FULL
     "\ngemm_set uop_bgn=4 uop_end=5 iter_out=1 iter_in=6 dst_factor_in=1 src_factor_in=1",
     0,
     1,
     0,
     {-3, -22, 79, -29}},
    /* The first micro-op reads 10, 30 and then -20, 5. The second reads 7, 0 and then -128, 0. */
    {"each micro-op and row has its own window",
     "config mode=window output=out width=3" FULL
     "\ngemm_set uop_bgn=4 uop_end=6 iter_out=2 iter_in=2 dst_factor_out=2 dst_factor_in=1 "
     "src_factor_out=1 src_factor_in=2",
     0,
     1,
     2,
     {4, 16, -37, -73}},
};

static tr_case make_case(const struct example *row) {
    tr_case made = assemble(format("%s%s%s", PROLOGUE, row->text, EPILOGUE));
    int8_t *image = TR_ITEMS(made.before, int8_t);
    for (size_t lane = 0; lane < BLOCK; lane++) {
        int8_t *rows[4];
        for (size_t i = 0; i < TR_COUNT(rows); i++)
            rows[i] = image + WGT + (i * BLOCK + lane) * BLOCK;
        memcpy(rows[0], (int32_t[]){row->bias, row->multiplier, row->shift},
               TR_LANE_PARAMETER_BYTES);
        rows[1][lane] = rows[3][lane] = 1;
        memset(rows[2], 1, BLOCK);
        rows[3][(lane + 2) % BLOCK] = 2;
        rows[3][(lane + 4) % BLOCK] = -1;
        for (size_t i = 0; i < TR_COUNT(inputs); i++)
            image[INP + i * BLOCK + lane] = inputs[i];
        for (size_t i = 0; i < RESULTS; i++)
            memcpy(image + ACC + 4 * (i * BLOCK + lane), &accumulators[i], 4);
    }
    for (size_t i = 0; i < 256; i++)
        image[TABLE + i] = (int8_t)~i;
    return made;
}

static void expect(tr_case *made, size_t address, const int8_t *bytes, size_t size) {
    if (!made->has_after) tr_buffer_append(&made->after, made->before.data, made->before.size);
    made->has_after = true;
    memcpy(made->after.data + address, bytes, size);
}

static void replay_on(const tr_case *made, const char *device) {
    tr_port port = open_port(device, &made->isa.hw, 0);
    tr_buffer image = {0};
    tr_run_report report;
    if (tr_replay(&port, made, &image, &report, &err)) stop("on %s: %s", device, err.text);
    tr_buffer_free(&image);
    tr_port_close(&port);
}

static void replay_and_free(tr_case *made) {
    const tr_kernel *kernel;
    require(made->has_after);
    for (size_t i = 0; (kernel = tr_kernel_at(i)); i++)
        if (kernel->cpu_supports() && kernel->min_block <= tr_hw_block(&made->isa.hw))
            replay_on(made, format("sim:%s", kernel->name));
    replay_on(made, "rtl");
    tr_case_free(made);
}

static void gives_its_results(void **state) {
    const struct example *row = *state;
    tr_case made = make_case(row);
    int8_t wanted[RESULTS * BLOCK];
    for (size_t i = 0; i < sizeof wanted; i++)
        wanted[i] = row->wanted[i / BLOCK];
    expect(&made, OUT, wanted, sizeof wanted);
    replay_and_free(&made);
}

/* Lane 15 has ones at 15, 0, 2 and 5. Those meet lane 15 now, lane 14 of one and of two iterations
 * ago, and lane 5 now. Input i of lane k is 16 i + k. */
static void other_window_weights_meet_the_stated_lanes(void **state) {
    (void)state;
    tr_case made = make_case(&(struct example){
        .text = "config mode=window width=8\ngemm_set uop_bgn=4 uop_end=5" EACH SHOW_ACC});
    int8_t *image = TR_ITEMS(made.before, int8_t),
           *weights = image + WGT + (size_t)3 * BLOCK * BLOCK;
    int8_t *last_row = weights + (size_t)15 * BLOCK;
    memset(weights, 0, (size_t)BLOCK * BLOCK);
    last_row[15] = last_row[0] = last_row[2] = last_row[5] = 1;
    for (size_t i = 0; i < (size_t)RESULTS * BLOCK; i++)
        image[INP + i] = (int8_t)i;
    const int8_t wanted[RESULTS * BLOCK] = {[15] = 15 + 5,
                                            [31] = 31 + 14 + 21,
                                            [47] = 47 + 30 + 14 + 37 - 256,
                                            [63] = 63 + 46 + 30 + 53 - 256};
    expect(&made, OUT, wanted, sizeof wanted);
    replay_and_free(&made);
}

/* Lane o gets (o + 1) x (64 + o) >> o. The high bits of each shift do not count. */
static void parameters_span_two_elements_of_a_block_of_8(void **state) {
    (void)state;
    tr_case made = assemble(
        format(".config %s\n.dram 512\nload uop y_size=1 x_size=1\n"
               "load wgt sram_base=5 dram_base=1 y_size=1 x_size=2 push_next\n"
               "config mode=sum output=out rounding=down wgt_base=5 pop_prev" FULL "\n"
               "gemm_set reset uop_end=1 iter_out=1 iter_in=1 push_next\n"
               "store out dram_base=32 y_size=1 x_size=1 pop_prev push_prev\nfinish pop_next",
               machines[3].keys));
    for (size_t lane = 0; lane < 8; lane++) {
        memcpy(made.before.data + 64 + 8 * lane, (int32_t[]){(int32_t)lane + 1, 64 + (int32_t)lane},
               8);
        made.before.data[128 + 8 * lane] = (char)(0xC0 + lane);
    }
    expect(&made, 256, (const int8_t[]){64, 65, 49, 33, 21, 12, 7, 4}, 8);
    replay_and_free(&made);
}

static void the_manuals_examples_run(void **state) {
    (void)state;
    const char *rest = assert_contains(read_text(SOURCE_ROOT "/docs/streams.md"), "```asm\n");
    while ((rest = strstr(rest, "```asm\n"))) {
        const char *start = rest + strlen("```asm\n");
        rest = assert_contains(start, "```");
        tr_case made = assemble(format("%.*s", (int)(rest - start), start));
        if (tr_hw_block(&made.isa.hw) == BLOCK) {
            replay_and_free(&made);
        } else { /* On rtl, it would need a Verilated model of its own. */
            require(made.has_after);
            replay_on(&made, "sim");
            tr_case_free(&made);
        }
    }
}

static void a_launch_starts_in_mode_0(void **state) {
    (void)state;
    tr_case first = make_case(&examples[0]);
    tr_case second =
        make_case(&(struct example){.text = "gemm uop_end=1" EACH "\nconfig mode=max"});
    tr_port port = open_port("sim", &first.isa.hw, 0);
    tr_buffer image = {0};
    tr_run_report report;
    assert_ok(tr_replay(&port, &first, &image, &report, &err));
    assert_ok(tr_replay(&port, &second, &image, &report, &err));
    assert_int_equal(image.data[OUT], 11);
    tr_buffer_free(&image);
    tr_port_close(&port);
    tr_case_free(&first);
    tr_case_free(&second);
}

int main(void) {
    ADD_ROWS(gives_its_results, examples);
    ADD(other_window_weights_meet_the_stated_lanes);
    ADD_LONG(parameters_span_two_elements_of_a_block_of_8);
    ADD(the_manuals_examples_run);
    ADD(a_launch_starts_in_mode_0);
    return run_added_tests();
}
