/* 8 data bits, no parity and one stop bit, at the host's baud rate whatever the FPGA expects. */
#include "sim/board/pins.h"

enum { FRAME_BITS = 10, STOP_BIT = 1 << (FRAME_BITS - 1) };

size_t tr_uart_most_bytes(uint32_t clock_hz, uint32_t baud) {
    const uint64_t most = (uint64_t)TR_INTERVAL_CYCLES * baud / clock_hz / (FRAME_BITS - 1) + 1;
    return most < TR_INTERVAL_CYCLES / FRAME_BITS ? (size_t)most + 1
                                                  : TR_INTERVAL_CYCLES / FRAME_BITS + 1;
}

/* Moves on to the next bit. Returns whether that starts with a glitch, which the line follows with
 * a short pause. */
static bool next_bit(tr_uart_pins *uart, const tr_bench *bench, tr_interval *interval) {
    enum { PAUSE = 7 };
    uart->send_bits >>= 1;
    if (uart->send_bits || interval->taken_count == interval->offered_count) return false;
    uart->has_glitched = bench->has_glitches && !uart->has_glitched;
    uart->send_bits = uart->has_glitched
                          ? PAUSE
                          : STOP_BIT | (uint32_t)interval->offered[interval->taken_count++] << 1;
    return uart->has_glitched;
}

static void send(tr_uart_pins *uart, const tr_bench *bench, tr_interval *interval, uint8_t *line) {
    for (size_t cycle = 0; cycle < TR_INTERVAL_CYCLES; cycle++) {
        bool glitches = false;
        for (uart->send_phase += interval->baud; uart->send_phase >= bench->clock_hz;
             uart->send_phase -= bench->clock_hz)
            glitches = next_bit(uart, bench, interval);
        line[cycle] = !glitches && (!uart->send_bits || (uart->send_bits & 1));
    }
    if (uart->send_bits || interval->offered_count) interval->busy = true;
}

static void sample(tr_uart_pins *uart, bool high, tr_interval *interval) {
    if (uart->receive_left-- == FRAME_BITS) {
        if (high) uart->receive_left = 0; /* A glitch, not a start bit. */
    } else if (uart->receive_left) {
        uart->receive_bits = (uint8_t)(uart->receive_bits >> 1 | high << 7);
    } else {
        if (!high) interval->framing_error = true;
        if (interval->received_count < interval->room)
            interval->received[interval->received_count++] = uart->receive_bits;
    }
}

static void receive(tr_uart_pins *uart, uint32_t clock_hz, tr_interval *interval,
                    const uint8_t *line) {
    for (size_t cycle = 0; cycle < TR_INTERVAL_CYCLES; cycle++) {
        if (uart->receive_left) {
            interval->busy = true;
            uart->receive_phase += interval->baud;
            if (uart->receive_phase >= clock_hz) {
                uart->receive_phase -= clock_hz;
                sample(uart, line[cycle], interval);
            }
        } else if (uart->was_high && !line[cycle]) {
            uart->receive_left = FRAME_BITS;
            uart->receive_phase = (clock_hz + interval->baud) / 2; /* To sample in mid-bit. */
        }
        uart->was_high = line[cycle];
    }
}

const char *tr_uart_run(tr_uart_pins *uart, const tr_bench *bench, tr_interval *interval) {
    uint8_t line[TR_INTERVAL_CYCLES];
    const bool connected = interval->mode == TR_CHIP_MODE_UART;
    if (!connected) interval->offered_count = 0;
    send(uart, bench, interval, line);
    const char *stopped = bench->functions->run(bench->model, line, TR_INTERVAL_CYCLES);
    if (connected && !stopped) receive(uart, bench->clock_hz, interval, line);
    return stopped;
}
