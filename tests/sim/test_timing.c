#include <math.h>

#include "driver/port/replay.h"
#include "sim/timing/causes.h"
#include "tests/support/machines.h"
#include "tests/support/random_stream.h"

/* Returns the model's error, in percent. */
static double compare_with_rtl(const tr_case *replayed) {
    const tr_stream stream = tr_case_stream(replayed);
    tr_port port = open_port("rtl", &replayed->isa.hw, 0);
    tr_buffer image = {0};
    tr_run_report report;
    tr_causes causes;
    assert_ok(tr_replay(&port, replayed, &image, &report, &err));
    assert_ok(tr_timing_explain(&stream, &causes, &err));
    tr_buffer_free(&image);
    tr_port_close(&port);
    uint64_t sum = 0;
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        sum += causes.by_cause[cause];
    assert_int_equal(sum, causes.cycles);
    assert_int_equal(causes.by_cause[TR_CAUSE_MULTIPLYING], report.stats.gemm_steps);
    assert_int_equal(causes.bytes[TR_MEM_OUT], report.stats.write_bytes);
    assert_in_range(causes.limits[causes.roofline], 0, report.cycles);
    const double error = 100 * fabs((double)causes.cycles / (double)report.cycles - 1);
    if (error >= 3)
        stop("the model gives %zu cycles, the core %zu", (size_t)causes.cycles,
             (size_t)report.cycles);
    return error;
}

static void predicts_a_vector(void **state) {
    tr_case vector = read_vector(*state);
    require(compare_with_rtl(&vector) < 1);
    tr_case_free(&vector);
}

static void predicts_random_streams(void **state) {
    enum { STREAMS = 20 };
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    double sum = 0;
    for (uint64_t seed = 0; seed < STREAMS; seed++) {
        tr_case made = random_stream(&hw, seed, 300);
        sum += compare_with_rtl(&made);
        tr_case_free(&made);
    }
    require(sum / STREAMS < 1);
}

/* The default core, so they cost no Verilation. */
static const machine shared_memories[] = {
    {"SDRAM", "READ_LATENCY=7 BEAT_CYCLES=2 BURST_CYCLES=6 REFRESH_PERIOD=390 REFRESH_CYCLES=4"},
    {"shared without overhead", "READ_LATENCY=1 BEAT_CYCLES=1"},
    {"bursts that outlast the refresh period",
     "READ_LATENCY=3 BEAT_CYCLES=3 BURST_CYCLES=9 REFRESH_PERIOD=20 REFRESH_CYCLES=5"},
};

int main(void) {
    add_vector_tests(predicts_a_vector, LONG_TIER);
    ADD_LONG_ROWS(predicts_random_streams, machines, 1);
    ADD_LONG_ROWS(predicts_random_streams, shared_memories, 0);
    return run_added_tests();
}
