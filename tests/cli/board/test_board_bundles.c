/* Bundles on emulated boards: the bytes on the wire, and resets, replugs and link faults. */
#include <unistd.h>

#include "base/path.h"
#include "driver/workload/tensor/npy.h"
#include "tests/support/machines.h"
#include "tests/support/network_checks.h"
#include "tests/support/transports.h"

static void copy_first(const char *from, tr_tensor one, uint32_t count, const char *to) {
    tr_tensor all = one;
    assert_ok(tr_npy_read_stacked(from, UINT32_MAX, &all, &err));
    require(all.rank > one.rank && all.shape[0] >= count);
    all.shape[0] = count;
    keep(all.data);
    assert_ok(tr_npy_write(to, &all, &err));
}

static double wire_bytes(void) {
    const char *stats = read_text("stats.json");
    return number_at(stats, 0, "bytes_to_board") + number_at(stats, 0, "bytes_to_host");
}

static const char *run_on(const transport *way, const char *faults) {
    const outcome run =
        tilerig(0, format("%s ulx3s --stats stats.json %s -- tilerig run net.tilerig "
                          "-d %s --json --input x.npy --output y.npy",
                          way->emulate, faults, way->first));
    assert_same_array("y.npy", "right.npy");
    require(unlink("y.npy") == 0);
    return run.out;
}

/* The emulator's own count must agree with the runtime's, apart from probes on a busy machine. */
static void kws_moves_little_but_its_input_and_output(void **state) {
    (void)state;
    enum { TENSOR_BYTES = 49 * 10 + 12 };
    double totals[2];
    need_shared();
    tilerig(0, format("compile %s --hw ulx3s -o net.tilerig", model_in("kws")));
    for (uint32_t count = 1; count <= 2; count++) {
        copy_first("shared/models/kws/inputs.npy", (tr_tensor){TR_INT8, 4, {1, 49, 10, 1}, NULL},
                   count, "x.npy");
        copy_first("shared/models/kws/outputs.npy", (tr_tensor){TR_INT8, 2, {1, 12}, NULL}, count,
                   "right.npy");
        const double bytes = number_at(run_on(&on_ftdi, "--count 1"), 0, "link_bytes");
        assert_in_range(bytes, TENSOR_BYTES, TENSOR_BYTES + 255);
        totals[count - 1] = wire_bytes();
        print_message("an inference moves %.0f bytes, and the whole run %.0f\n", bytes,
                      wire_bytes());
    }
    assert_in_range(totals[1] - totals[0], TENSOR_BYTES, TENSOR_BYTES + 255);
}

/* Each fault is planted some way back from the end of a clean run, counted in inferences. */
static void faults_change_no_result(void **state) {
    const transport *way = *state;
    static const struct {
        const char *options;
        double back;
    } faults[] = {{"--reset-after", 1}, {"--reset-after", 0.5}, {"--replug --unplug-after", 1.5}};
    int8_t inputs[] = {-90, 7, 100};
    need_shared();
    assert_ok(tr_npy_write("x.npy", &(tr_tensor){TR_INT8, 3, {3, 1, 1}, inputs}, &err));
    tilerig(0, format("run %s -d sim --input x.npy --output right.npy", model_in("hello_world")));
    tilerig(0, format("compile %s --hw ulx3s -o net.tilerig", model_in("hello_world")));
    const double each = number_at(run_on(way, "--count 1"), 0, "link_bytes"), total = wire_bytes();
    for (size_t i = 0; i < TR_COUNT(faults); i++) {
        const char *line =
            run_on(way, format("%s %.0f", faults[i].options, total - faults[i].back * each));
        assert_int_equal(number_at(line, 0, "recoveries"), 1);
        assert_int_equal(number_at(read_text("stats.json"), 0, "resets"), 1);
    }
    run_on(way, "--corrupt 0.002 --drop 0.002");
    require(number_at(read_text("stats.json"), 0, "corrupted") > 0);
    const char *lost = format("%s ulx3s --unplug-after %.0f -- tilerig run net.tilerig "
                              "-d %s --input x.npy --output y.npy",
                              way->emulate, total - each, way->first);
    assert_contains(tilerig(1, lost).err, "did not come back");
    assert_int_equal(count_files("y.npy"), 0);
}

enum { RESET_AFTER = 8192 };

/* Runs under the emulator. Opening, the stream and its launch take three sequence numbers, and the
 * fills bring the count round to 0. That is where a reset leaves it, so the link notices nothing.
 */
static void sees_a_reset_that_the_link_misses(void **state) {
    (void)state;
    static uint8_t bytes[RESET_AFTER];
    const tr_hw hw = hardware("icebreaker");
    tr_port port = open_port("ftdi", &hw, 0);
    tr_isa isa;
    tr_run_report report;
    tr_isa_init(&isa, &hw);
    assert_ok(tr_insn_encode(&isa, &(tr_insn){.opcode = TR_OP_FINISH}, bytes, &err));
    assert_ok(tr_port_run(&port, &(tr_stream){&isa, bytes, .insn_count = 1}, &report, &err));
    for (uint32_t number = 3; number < 32; number++)
        assert_ok(tr_port_fill(&port, 0, 0, 1, &err));
    assert_ok(port.driver->confirm(port.self, &err));
    assert_ok(tr_port_read(&port, 0, bytes, sizeof bytes, &err));
    assert_fails(port.driver->confirm(port.self, &err), TR_ERR_LINK, "the board has been reset");
    assert_ok(port.driver->reconnect(port.self, &err));
    assert_ok(port.driver->confirm(port.self, &err));
    tr_port_close(&port);
}

static void a_silent_reset_is_seen(void **state) {
    (void)state;
    tr_path self;
    require(realpath("/proc/self/exe", self.text));
    const outcome run = tilerig(
        0, format("board emulate icebreaker --reset-after %d -- env TEST_FILTER=sees* %s on-board",
                  RESET_AFTER, self.text));
    assert_contains(format("%s%s", run.out, run.err), "1 test(s)");
}

int main(int count, char **words) {
    (void)words;
    if (count > 1) {
        ADD(sees_a_reset_that_the_link_misses);
    } else {
        ADD_LONG(kws_moves_little_but_its_input_and_output);
        ADD_LONG_ON_BOTH(faults_change_no_result);
        ADD(a_silent_reset_is_seen);
    }
    return run_added_tests();
}
