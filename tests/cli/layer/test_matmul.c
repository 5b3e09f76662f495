/* batch_matmul on every back end. */
#include "driver/workload/tensor/npy.h"
#include "tests/support/program.h"

#define SCORES "batch_matmul:batch=3,M=21,N=21,K=32"

/* Sizes that fill blocks, that leave ragged ones, and that share one between products. */
#define SHAPES                                                                       \
    SCORES " bmm:batch=2,M=16,N=32,K=48 bmm:batch=5,M=1,N=3,K=7,clip_min=5,shift=4 " \
           "bmm:batch=9,M=5,N=1,K=1,shift=0 bmm:batch=3,M=7,N=40,K=2,clip_max=-3 bmm:M=3,N=5,K=70"

static const struct device {
    const char *name;
} devices[] = {{"-d rtl"},
               {"-d sim --portable"},
               {"-d sim --hw icebreaker --hw ulx3s --hw LOG_BLOCK=5"},
               {"-d sim --hw LOG_BATCH=1"},
               {"-d cpu"}};

static void is_exact(void **state) {
    const struct device *row = *state;
    const char *rows = tilerig(0, format("run " SHAPES " --json %s", row->name)).out;
    require(count_parts(rows, "\n") >= 6);
    assert_int_equal(count_parts(rows, "\"correct\": true"), count_parts(rows, "\n"));
}

static void is_exact_on_opencl(void **state) {
    (void)state;
    if (!strstr(tilerig(0, "devices --json").out, "\"opencl:0\"")) skip();
    require(number_at(tilerig(0, "run " SCORES " -d opencl --json").out, 0, "correct"));
}

static void runs_in_parts_where_the_memory_is_small(void **state) {
    (void)state;
    const char *row =
        tilerig(0, "run bmm:batch=6,M=100,N=100,K=60 -d sim --hw icebreaker --explain --json").out;
    require(number_at(row, 0, "correct") && number_at(row, 0, "explain.slices") > 1);
}

static void multiplies_as_numpy_does(void **state) {
    (void)state;
    int8_t a[] = {1, 2, 3, 4, 5, 6, 1, 0, 0, 0, 0, -1},
           b[] = {1, 0, 0, 1, 1, 1, 7, 8, 9, 10, 11, 12};
    const int8_t wanted[] = {4, 5, 10, 11, 7, 8, -11, -12};
    assert_ok(tr_npy_write("a.npy", &(tr_tensor){TR_INT8, 3, {2, 2, 3}, a}, &err));
    assert_ok(tr_npy_write("b.npy", &(tr_tensor){TR_INT8, 3, {2, 3, 2}, b}, &err));
    for (size_t i = 0; i < 2; i++) {
        int8_t output[8];
        tilerig(0, format("run bmm:batch=2,M=2,N=2,K=3,shift=0 --input a.npy --weights b.npy "
                          "--output y.npy -d %s",
                          i ? "cpu" : "sim"));
        assert_ok(tr_npy_read("y.npy", &(tr_tensor){TR_INT8, 3, {2, 2, 2}, output}, &err));
        assert_memory_equal(output, wanted, sizeof output);
    }
}

static double cycles_of(const char *workload) {
    return number_at(tilerig(0, format("run %s -d sim --json", workload)).out, 0, "cycles");
}

static void a_ragged_product_costs_no_more_than_its_blocks(void **state) {
    (void)state;
    assert_int_equal(cycles_of("bmm:batch=4,M=50,N=50,K=64"),
                     cycles_of("bmm:batch=4,M=50,N=64,K=64"));
    require(cycles_of("bmm:batch=4,M=128,N=128,K=64") <
            1.02 * cycles_of("dense:M=512,N=128,K=64,clip_min=-128"));
}

static void its_records_apply_and_list_it(void **state) {
    (void)state;
    const char *tuned = tilerig(0, "tune " SCORES " -d sim --trials 3 --log l --json").out;
    const char *ran = tilerig(0, "run " SCORES ",repeat=4 -d sim --log l --json").out;
    assert_string_equal(text_at(ran, 0, "source"), "log");
    const double best = number_at(tuned, 0, "best.cycles");
    assert_int_equal(number_at(ran, 0, "cycles"), best);
    const char *listed = tilerig(0, "workloads l --csv").out;
    assert_string_equal(listed, tilerig(0, "workloads " SCORES " --csv").out);
    write_text("t.csv", listed);
    assert_int_equal(number_at(tilerig(0, "workloads t.csv --json").out, 0, "macs"),
                     3 * 21 * 21 * 32);
}

static const struct refusal {
    const char *name, *message;
} refusals[] = {{"bmm:batch=2,M=4,N=4", "needs M, N and K"},
                {"bmm:M=4,N=4,K=4,kernel=3", "does not apply to batch_matmul"},
                {"bmm:M=4,N=4,K=4,transB=1", "does not apply to batch_matmul"},
                {"bmm:M=4,N=4,K=4,bias=1", "does not apply to batch_matmul"},
                {"bmm:batch=2048,M=1,N=1024,K=1", "batch x N is more than the limit"},
                {"MatMul:batch=12,M=4,N=4,K=4", "use batch_matmul"}};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    assert_contains(tilerig(2, format("workloads %s", row->name)).err, row->message);
}

int main(void) {
    ADD_ROWS(is_exact, devices);
    ADD_LONG(is_exact_on_opencl);
    ADD(runs_in_parts_where_the_memory_is_small);
    ADD(multiplies_as_numpy_does);
    ADD(a_ragged_product_costs_no_more_than_its_blocks);
    ADD(its_records_apply_and_list_it);
    ADD_ROWS(is_refused, refusals);
    return run_added_tests();
}
