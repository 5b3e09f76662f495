#include "driver/port/replay.h"
#include "sim/functional/kernel.h"
#include "tests/support/machines.h"
#include "tests/support/random_stream.h"

/* Every port starts with noise on chip, which differs with the back-pressure. */
static uint64_t replay(const tr_case *replayed, const char *device, uint32_t stall_percent) {
    tr_port port = open_port(device, &replayed->isa.hw, stall_percent);
    tr_buffer image = {0};
    tr_run_report report;
    if (tr_replay(&port, replayed, &image, &report, &err))
        stop("on %s with %u%% back-pressure: %s", device, stall_percent, err.text);
    tr_buffer_free(&image);
    tr_port_close(&port);
    return report.cycles;
}

static void replay_everywhere(const tr_case *replayed) {
    require(replayed->has_after);
    const tr_kernel *kernel;
    for (size_t i = 0; (kernel = tr_kernel_at(i)); i++)
        if (kernel->cpu_supports() && kernel->min_block <= tr_hw_block(&replayed->isa.hw))
            replay(replayed, format("sim:%s", kernel->name), 0);
    const uint64_t calm = replay(replayed, "rtl", 0);
    replay(replayed, "rtl", 15);
    require(replay(replayed, "rtl", 70) > calm);
}

static void vector_passes(void **state) {
    tr_case vector = read_vector(*state);
    replay_everywhere(&vector);
    tr_case_free(&vector);
}

static void random_streams_agree(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    tr_port reference = open_port("sim:portable", &hw, 0);
    for (uint64_t seed = 0; seed < 25; seed++) {
        tr_case made = random_stream(&hw, seed, 150);
        tr_run_report report;
        assert_ok(tr_replay(&reference, &made, &made.after, &report, &err));
        require(memcmp(made.before.data, made.after.data, made.before.size) != 0);
        made.has_after = true;
        replay_everywhere(&made);
        tr_case_free(&made);
    }
    tr_port_close(&reference);
}

static void a_wrong_byte_is_named(void **state) {
    (void)state;
    tr_case vector = read_vector("1x16-gemm-one-step");
    tr_port port = open_port("sim", &vector.isa.hw, 0);
    tr_buffer image = {0};
    tr_run_report report;
    vector.after.data[753 * 16 + 3] ^= 1;
    assert_fails(tr_replay(&port, &vector, &image, &report, &err), TR_ERR_MISMATCH, "byte 12051");
    assert_contains(err.text, "instruction 5 (store)");
    tr_buffer_free(&image);
    tr_port_close(&port);
    tr_case_free(&vector);
}

/* Upstream's Chisel core, with 32 cycles of read latency. */
static const struct bench {
    const char *name;
    uint64_t upstream_cycles;
} benches[] = {{"bench-conv-56x56x64", 538916}, {"bench-conv-14x14x256", 480039}};

static void needs_no_more_cycles_than_upstream(void **state) {
    const struct bench *row = *state;
    const tr_hw hw = tr_hw_default();
    tr_case found = {0};
    need_shared();
    assert_ok(tr_case_read(format("shared/vta/%s", row->name), &hw, &found, &err));
    assert_in_range(replay(&found, "rtl", 0), 451584, row->upstream_cycles);
    tr_case_free(&found);
}

int main(void) {
    add_vector_tests(vector_passes, LONG_TIER);
    ADD_LONG_ROWS(random_streams_agree, machines, 1);
    ADD(a_wrong_byte_is_named);
    ADD_LONG_ROWS(needs_no_more_cycles_than_upstream, benches, 0);
    return run_added_tests();
}
