/* What `run` says of the link, on an emulated board. */
#include <math.h>

#include "tests/support/network_checks.h"

#define ON_BOARD "board emulate ulx3s -- tilerig run "
#define SHAPES SOURCE_ROOT "/examples/shapes.tflite"
#define LAYER "dense:in_channels=64,out_channels=32"

/* The UART has 3 Mbaud, and a byte takes ten bits. */
static void require_uart_time(const char *lines, size_t line) {
    const double bytes = number_at(lines, line, "link_bytes");
    require(fabs(number_at(lines, line, "link_seconds") - bytes / 300e3) < 1e-9);
    require(cJSON_IsTrue(json_at(lines, line, "link_emulated")));
}

static void a_network_has_the_sum_of_three_times(void **state) {
    (void)state;
    const char *lines = tilerig(0, ON_BOARD SHAPES " -d ftdi --json").out;
    const size_t last = last_line(lines);
    require_uart_time(lines, last);
    require(number_at(lines, last, "link_bytes") >= 32 * 32 + 4);
    const double sum = number_at(lines, last, "seconds") + number_at(lines, last, "link_seconds") +
                       number_at(lines, last, "host_seconds");
    require(fabs(number_at(lines, last, "total_seconds") - sum) < 1e-9);
}

static void devices_are_compared_by_their_sums(void **state) {
    (void)state;
    const char *text = tilerig(0, ON_BOARD SHAPES " -d ftdi -d cpu").out;
    assert_contains(text, "ms (emulated, and timed by its rate alone).\nAn inference takes ");
    const char *table = assert_contains(text, "device ms  link bytes  link ms  host ms  total ms");
    char *rest = strchr(assert_contains(table, "shapes on ulx3s "), ' ') + strlen(" on ulx3s");
    const double core = strtod(rest, &rest);
    rest += strspn(rest, " ");
    const double link = strtod(strchr(rest, ' '), &rest), host = strtod(rest, &rest);
    require(link > core && fabs(strtod(rest, &rest) - (core + link + host)) < 1e-3);
    require(strtod(rest, NULL) == 1);
    assert_contains(table, "shapes on cpu ");
    assert_contains(table, "shapes on ulx3s: the link is emulated");
}

static void a_layer_shows_its_link(void **state) {
    (void)state;
    const char *lines = tilerig(0, ON_BOARD LAYER " -d ftdi --json --repeat 3").out;
    require_uart_time(lines, 0);
    const double bytes = number_at(lines, 0, "link_bytes");
    require(bytes > 64 * 32 + 64 + 32 && bytes < 2 * 64 * 32);
    const char *table = tilerig(0, ON_BOARD LAYER " -d ftdi").out;
    assert_contains(assert_contains(table, "link bytes  link ms"), "The link is emulated");
    assert_contains(tilerig(0, ON_BOARD LAYER " -d ftdi -d cpu").out, "ftdi: the link adds ");
    require(!strstr(tilerig(0, "run " LAYER " -d sim --json").out, "link"));
}

int main(void) {
    ADD(a_network_has_the_sum_of_three_times);
    ADD_LONG(devices_are_compared_by_their_sums);
    ADD_LONG(a_layer_shows_its_link);
    return run_added_tests();
}
