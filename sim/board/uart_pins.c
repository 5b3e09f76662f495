/* 8 data bits, no parity and one stop bit, at the host's baud rate whatever the FPGA expects. */
#include "sim/board/pins.h"

enum { FRAME_BITS = 10, STOP_BIT = 1 << (FRAME_BITS - 1) };

size_t tr_uart_most_bytes(uint32_t clock_hz, uint32_t baud) {
    const uint64_t most = (uint64_t)TR_SPELL_CYCLES * baud / clock_hz / (FRAME_BITS - 1) + 1;
    return most < TR_SPELL_CYCLES / FRAME_BITS ? (size_t)most + 1
                                               : TR_SPELL_CYCLES / FRAME_BITS + 1;
}

static void send(tr_uart_pins *uart, uint32_t clock_hz, tr_spell *spell, uint8_t *line) {
    for (size_t cycle = 0; cycle < TR_SPELL_CYCLES; cycle++) {
        for (uart->send_phase += spell->baud; uart->send_phase >= clock_hz;
             uart->send_phase -= clock_hz) {
            uart->send_bits >>= 1;
            if (!uart->send_bits && spell->taken_count < spell->offered_count)
                uart->send_bits = STOP_BIT | (uint32_t)spell->offered[spell->taken_count++] << 1;
        }
        line[cycle] = !uart->send_bits || (uart->send_bits & 1);
    }
    if (uart->send_bits || spell->offered_count) spell->busy = true;
}

static void sample(tr_uart_pins *uart, bool high, tr_spell *spell) {
    if (uart->receive_left-- == FRAME_BITS) {
        if (high) uart->receive_left = 0; /* A glitch, not a start bit. */
    } else if (uart->receive_left) {
        uart->receive_bits = (uint8_t)(uart->receive_bits >> 1 | high << 7);
    } else {
        if (!high) spell->framing_error = true;
        if (spell->received_count < spell->room)
            spell->received[spell->received_count++] = uart->receive_bits;
    }
}

static void receive(tr_uart_pins *uart, uint32_t clock_hz, tr_spell *spell, const uint8_t *line) {
    for (size_t cycle = 0; cycle < TR_SPELL_CYCLES; cycle++) {
        if (uart->receive_left) {
            spell->busy = true;
            uart->receive_phase += spell->baud;
            if (uart->receive_phase >= clock_hz) {
                uart->receive_phase -= clock_hz;
                sample(uart, line[cycle], spell);
            }
        } else if (uart->was_high && !line[cycle]) {
            uart->receive_left = FRAME_BITS;
            uart->receive_phase = (clock_hz + spell->baud) / 2; /* To sample in mid-bit. */
        }
        uart->was_high = line[cycle];
    }
}

const char *tr_uart_run(tr_uart_pins *uart, const tr_bench *bench, tr_spell *spell) {
    uint8_t line[TR_SPELL_CYCLES];
    const bool connected = spell->mode == TR_CHIP_MODE_UART;
    if (!connected) spell->offered_count = 0;
    send(uart, bench->clock_hz, spell, line);
    const char *stopped = bench->functions->run(bench->model, line, TR_SPELL_CYCLES);
    if (connected && !stopped) receive(uart, bench->clock_hz, spell, line);
    return stopped;
}
