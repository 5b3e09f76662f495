/* The iCEBreaker through the real tools. */
#include <sys/stat.h>

#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define ON_BITSTREAM "board emulate icebreaker --bitstream out/icebreaker.bin -- tilerig "

static void the_icebreaker_meets_24_mhz_and_its_bitstream_works(void **state) {
    (void)state;
    setenv("TILERIG_CACHE", "cache", true);
    const char *rows = tilerig(0, "board build icebreaker -o out --json").out;
    print_message("%s", rows);
    const size_t count = count_parts(rows, "\n");
    assert_int_equal(count_parts(rows, "\"clock\""), 1);
    assert_in_range(100 * number_at(rows, count - 2, "needed_mhz"), 2399, 3400);
    require(number_at(rows, count - 2, "achieved_mhz") >= 24);
    assert_contains(rows, "\"ICESTORM_DSP\", \"used\": 8,");
    assert_contains(rows, "\"ICESTORM_SPRAM\", \"used\": 4,");
    struct stat bitstream;
    require(stat(text_at(rows, count - 1, "bitstream"), &bitstream) == 0);
    assert_in_range(bitstream.st_size, 104000, 105000); /* An UP5K's configuration. */
    print_message("%s", tilerig(0, ON_BITSTREAM "board test --quick").out);
    /* `run` fails if the outputs differ from the reference's. */
    print_message("%s", tilerig(0, ON_BITSTREAM "run hw/../examples/shapes.tflite -d ftdi").out);
}

static void a_name_that_yosys_cannot_find_fails_the_build(void **state) {
    (void)state;
    edit_rtl("core/tr_pkg.sv", "op <= tr_pkg::AluShr", "op <= AluShr");
    assert_contains(tilerig(1, "board build icebreaker --rtl mine/core -o broken").err,
                    "is implicitly declared");
}

int main(void) {
    ADD(a_name_that_yosys_cannot_find_fails_the_build);
    ADD_LONG(the_icebreaker_meets_24_mhz_and_its_bitstream_works);
    return run_added_tests();
}
