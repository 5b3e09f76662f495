/* A plain `run` must fail on a core that is wrong only for large values, or outside its outputs. */
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define EARLY_BIAS \
    "conv2d:height=8,width=8,in_channels=16,out_channels=16,kernel=3,bias_before_shift=1"
#define DIFFERS "differs from the CPU reference"

static const struct fault {
    const char *name, *file, *old, *new, *workload, *message;
} faults[] = {
    {"REQUANT reads 19 bits of a sum", "core/tr_requant.sv", "<= sum_i +",
     "<= 32'($signed(sum_i[18:0])) +", "lstm.dense.1", DIFFERS},
    /* Its sums need 24 bits. */
    {"GEMM keeps 22 bits of a sum", "core/tr_gemm.sv",
     "(acc_i[32*lane+:32] & {32{accumulates_i}}) + dots[32*lane+:32]",
     "32'($signed(22'((acc_i[32*lane+:32] & {32{accumulates_i}}) + dots[32*lane+:32])))",
     "lstm.dense.1", DIFFERS},
    {"an early bias has 16 bits", "core/tr_requant.sv",
     "bias_first_i ? bias_i :", "bias_first_i ? 32'($signed(bias_i[15:0])) :", EARLY_BIAS, DIFFERS},
    {"STORE writes whole beats", "core/tr_store.sv", "(wvalid_o ? '0 : wstrb_o) | chunk_strobes",
     "'1", "dense:in_channels=16,out_channels=4", "where no STORE of the stream points"},
};

/* A small array Verilates quickly. */
static void is_caught(void **state) {
    const struct fault *row = *state;
    const char *run = format("run %s --hw small.json", row->workload);
    write_text("small.json", "{\"LOG_BLOCK\": 2, \"LOG_INP_BUFF_SIZE\": 12, "
                             "\"LOG_WGT_BUFF_SIZE\": 13, \"LOG_ACC_BUFF_SIZE\": 14}");
    tilerig(0, run);
    edit_rtl(row->file, row->old, row->new);
    assert_contains(tilerig(1, format("%s --rtl mine --locate case", run)).err, row->message);
}

/* `./dev planted` breaks the default core under these two. */
static void the_core_is_exact_on_long_sums(void **state) {
    (void)state;
    tilerig(0, "run lstm resnet-18.C11");
}

static void the_core_is_exact_on_an_early_bias(void **state) {
    (void)state;
    tilerig(0, "run " EARLY_BIAS);
}

int main(void) {
    ADD_ROWS(is_caught, faults);
    ADD(the_core_is_exact_on_long_sums);
    ADD(the_core_is_exact_on_an_early_bias);
    return run_added_tests();
}
