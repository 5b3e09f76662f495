#include "sim/board/pins.h"
#include "tests/support/check.h"

enum { CYCLES_PER_BIT = 8 };

/* Writes down the line, which it also leaves as the board's answer. */
static const char *record(void *model, uint8_t *line, size_t cycles) {
    for (size_t cycle = 0; cycle < cycles; cycle++)
        tr_buffer_printf(model, "%u", line[cycle]);
    return NULL;
}

static const char *send_two_bytes(bool has_glitches) {
    tr_buffer seen = {0};
    const tr_bench_functions functions = {.run = record};
    const tr_bench bench = {&functions, &seen, CYCLES_PER_BIT, has_glitches};
    tr_uart_pins uart = {0};
    tr_interval idle = {.baud = 1, .mode = TR_CHIP_MODE_UART, .room = 8}, busy = idle;
    busy.offered[0] = 0x0F;
    busy.offered[1] = 0x3C;
    busy.offered_count = 2;
    require(!tr_uart_run(&uart, &bench, &idle) && !tr_uart_run(&uart, &bench, &busy));
    assert_int_equal(busy.received_count, 2);
    assert_memory_equal(busy.received, busy.offered, 2);
    return keep(seen.data);
}

static void a_glitch_precedes_each_byte(void **state) {
    (void)state;
    assert_int_equal(count_parts(send_two_bytes(false), "101"), 0);
    const char *line = send_two_bytes(true);
    assert_int_equal(count_parts(line, "101"), 2);
    require(strstr(line, "101") < strstr(line, "00"));
}

int main(void) {
    ADD(a_glitch_precedes_each_byte);
    return run_added_tests();
}
