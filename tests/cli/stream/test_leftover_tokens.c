/* Streams that leave tokens over run, and the stream after them does not notice. */
#include "include/tilerig/tilerig.h"
#include "tests/support/leftovers.h"
#include "tests/support/program.h"

#define NEXT "dense:batch=2,in_channels=64,out_channels=32 --index 0"

static const struct device {
    const char *name, *hw, *exec;
} devices[] = {{"the next stream is right on sim", "pynq", "exec -d sim"},
               {"the next stream is right on rtl", "", "exec -d rtl"},
               {"the next stream is right on an emulated board", "icebreaker",
                "board emulate icebreaker -- tilerig exec -d ftdi"}};

static void the_next_stream_is_right(void **state) {
    const struct device *device = *state;
    const tr_hw hw = hardware(device->hw);
    const char *option = *device->hw ? format(" --hw %s", device->hw) : "", *cases = "next";
    tilerig(0, format("compile " NEXT " -o next%s", option));
    for (size_t i = 0; i < LEFTOVER_ENDING_COUNT; i++) {
        write_text("left.s", stream_that_ends(&hw, leftover_endings[i].text));
        tilerig(0, format("asm left.s -o left%zu%s", i, option));
        assert_contains(tilerig(1, format("check left%zu", i)).err, "left over");
        cases = format("%s left%zu next", cases, i);
    }
    const outcome ran = tilerig(0, format("%s %s --json", device->exec, cases));
    for (size_t i = 0; i < LEFTOVER_ENDING_COUNT; i++) {
        const uint32_t count = leftover_endings[i].tokens;
        require(number_at(ran.out, 2 * i + 1, "correct") &&
                number_at(ran.out, 2 * i + 2, "correct"));
        assert_int_equal(number_at(ran.out, 2 * i + 1, "tokens_left"), count);
        assert_int_equal(number_at(ran.out, 2 * i + 2, "cycles"), number_at(ran.out, 0, "cycles"));
        assert_contains(ran.err, format("left%zu leaves %u token", i, count));
    }
    assert_int_equal(count_parts(ran.err, "the core was reset after it"), LEFTOVER_ENDING_COUNT);
}

static const struct fault {
    const char *name, *ending, *message;
} faults[] = {
    {"a finish that takes an older token than the store's is refused",
     "store out push_prev\n" LEFTOVER_STORE " push_prev\nfinish pop_next",
     "no token makes it wait"},
    {"a finish that does not wait for a load is refused",
     LEFTOVER_STORE " push_prev\nload inp dram_base=9 y_size=1 x_size=1 push_next\nfinish pop_next",
     "no token makes it wait"},
    {"a race beside a token left over is refused",
     LEFTOVER_STORE " push_prev\nload acc y_size=1 x_size=1 push_prev\nfinish pop_next", "race"},
    {"a deadlock beside a token left over is refused",
     LEFTOVER_STORE " push_prev\nload uop push_prev pop_prev\nfinish pop_next", "deadlock"},
    {"a deadlock after the finish's own tokens is refused",
     LEFTOVER_STORE " push_prev\nstore out pop_prev\nload uop push_prev\nfinish pop_next",
     "deadlock"},
    {"an empty instruction that nothing waits for is refused if no reset follows",
     LEFTOVER_STORE " push_prev\nstore out\nfinish pop_next", "no token makes it wait"}};

static void a_fault_is_still_refused(void **state) {
    const struct fault *fault = *state;
    const tr_hw hw = tr_hw_default();
    write_text("bad.s", stream_that_ends(&hw, fault->ending));
    tilerig(0, "asm bad.s -o bad");
    const char *said = tilerig(1, "exec bad -d sim").err;
    assert_contains(said, fault->message);
    assert_null(strstr(said, "was reset"));
}

static void the_c_api_runs_them_again_and_again(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    tilerig_device *device;
    assert_int_equal(tilerig_open("rtl", NULL, &device, NULL), TILERIG_OK);
    for (size_t i = 0; i < LEFTOVER_ENDING_COUNT; i++) {
        tilerig_stream *stream;
        assert_int_equal(tilerig_stream_assemble(device,
                                                 stream_that_ends(&hw, leftover_endings[i].text),
                                                 &stream, NULL),
                         TILERIG_OK);
        uint8_t *memory = tilerig_stream_memory(stream, NULL);
        for (uint8_t run = 0; run < 3; run++) {
            memory[LEFTOVER_INPUT] = run;
            assert_int_equal(tilerig_stream_run(stream, NULL, NULL), TILERIG_OK);
            assert_int_equal(memory[LEFTOVER_OUTPUT], run + 1);
        }
        tilerig_stream_free(stream);
    }
    tilerig_close(device);
}

int main(void) {
    ADD_LONG_ROWS(the_next_stream_is_right, devices, 2);
    ADD_ROWS(a_fault_is_still_refused, faults);
    ADD(the_c_api_runs_them_again_and_again);
    return run_added_tests();
}
