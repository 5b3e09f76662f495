#include "sim/board/fpga.h"

#include <string.h>

#include "base/clock.h"

/* After the last byte, the board's clock runs for this long (two USB microframes) and then stops
 * until the host acts. That way a busy host machine adds no cycles to a transfer. */
static const double turnaround_seconds = 250e-6;
/* The clock runs again once the host is waiting too, as empty reads or silence show. */
enum { WAITING_READS = 2 };
static const double silence_seconds = 0.1;
/* If the host has sent nothing for this long, the thread sleeps briefly between intervals. */
static const double recent_seconds = 2;
static const double brief_wait_seconds = 1e-3;

typedef enum { PACE_SLEEP, PACE_WAIT, PACE_SLOW, PACE_FULL } pace;

static tr_chip_channel *data_channel(tr_fpga *self) {
    return &self->device.chip.channels[self->device.data_channel];
}

static size_t room_to_host(tr_fpga *self) {
    return self->device.chip.type->buffer_bytes - data_channel(self)->to_host.size;
}

static pace choose_pace(tr_fpga *self) {
    const tr_usb_device *device = &self->device;
    const tr_chip_channel *channel = data_channel(self);
    const bool open = device->interfaces[device->data_channel].owner && !device->unplugged;
    /* Nothing signals that a program has written to a terminal. */
    const pace rest = device->urbs || (self->port && open) ? PACE_WAIT : PACE_SLEEP;
    if (!self->bench.model || device->unplugged) return rest;
    /* The UART has no flow control, so the clock stops before the chip's buffer can overflow. */
    if (!self->has_fifo_pins &&
        room_to_host(self) < tr_uart_most_bytes(self->bench.clock_hz, channel->baud))
        return rest;
    if ((double)self->quiet_cycles < turnaround_seconds * self->bench.clock_hz)
        return open || channel->to_board.size ? PACE_FULL : rest;
    if (!open) return rest;
    const double now = tr_clock_steady();
    if (device->empty_reads < WAITING_READS && now - self->last_busy < silence_seconds)
        return PACE_WAIT;
    const bool recent =
        now - self->last_busy < recent_seconds || now - device->last_request < recent_seconds;
    return recent ? PACE_FULL : PACE_SLOW;
}

static void note_traffic(tr_fpga *self) {
    self->quiet_cycles = 0;
    self->last_busy = tr_clock_steady();
    self->device.empty_reads = 0;
}

/* Releases the lock while the model runs. */
static void run_interval(tr_fpga *self) {
    tr_chip_channel *channel = data_channel(self);
    tr_interval *interval = &self->interval;
    interval->baud = channel->baud;
    interval->mode = channel->mode;
    interval->offered_count = channel->to_board.size;
    memcpy(interval->offered, channel->to_board.bytes, interval->offered_count);
    interval->room = room_to_host(self);
    interval->taken_count = interval->received_count = 0;
    interval->busy = interval->send_now = interval->framing_error = false;
    const uint32_t flushes = channel->to_board.flushes;

    pthread_mutex_unlock(&self->device.lock);
    const char *stopped = self->has_fifo_pins ? tr_fifo_run(&self->fifo, &self->bench, interval)
                                              : tr_uart_run(&self->uart, &self->bench, interval);
    pthread_mutex_lock(&self->device.lock);

    if (flushes == channel->to_board.flushes)
        tr_chip_buffer_consume(&channel->to_board, interval->taken_count);
    tr_usb_receive(&self->device, interval->received, interval->received_count);
    channel->send_now |= interval->send_now;
    channel->framing_error |= interval->framing_error;
    self->cycles += TR_INTERVAL_CYCLES;
    self->quiet_cycles += TR_INTERVAL_CYCLES;
    if (interval->busy) note_traffic(self);
    self->failure = stopped;
}

static void wait_briefly(tr_usb_device *device) {
    const double until = tr_clock_steady() + brief_wait_seconds;
    const time_t whole = (time_t)until;
    const struct timespec deadline = {whole, (long)((until - (double)whole) * 1e9)};
    pthread_cond_timedwait(&device->change, &device->lock, &deadline);
}

/* The design starts again as after power-on, with noise in its memory. */
static void reset_fpga(tr_fpga *self) {
    tr_bench *bench = &self->bench;
    self->resets++;
    if (!bench->model) return;
    bench->functions->close(bench->model);
    bench->model = bench->functions->open(tr_random_next(&self->fifo.random));
    if (!bench->model) self->failure = "it could not be reset";
    tr_monitor_attach(self->monitor, bench->functions, bench->model);
    self->uart = (tr_uart_pins){0};
    self->fifo = (tr_fifo_pins){.random = self->fifo.random};
}

static void serve_port(tr_fpga *self) {
    if (self->port && !self->failure) self->failure = tr_serial_node_serve(self->port);
}

static void apply_faults(tr_fpga *self) {
    tr_usb_device *device = &self->device;
    tr_usb_faults *faults = &device->faults;
    if (faults->reset_after &&
        device->to_board.bytes + device->to_host.bytes >= faults->reset_after) {
        faults->reset_after = 0;
        reset_fpga(self);
    }
    if (device->unplugged && faults->replugs && !device->urbs &&
        !device->interfaces[device->data_channel].owner) {
        tr_usb_replug(device);
        reset_fpga(self);
        serve_port(self); /* Its path must be back before the thread sleeps. */
    }
}

static void *run(void *context) {
    tr_fpga *self = context;
    tr_usb_device *device = &self->device;
    uint64_t bytes_seen = 0;
    pthread_mutex_lock(&device->lock);
    while (!self->stopping && !self->failure) {
        if (device->to_board.bytes != bytes_seen) note_traffic(self);
        bytes_seen = device->to_board.bytes;
        apply_faults(self);
        const pace next = choose_pace(self);
        if (next >= PACE_SLOW) run_interval(self);
        if (next == PACE_SLEEP) pthread_cond_wait(&device->change, &device->lock);
        if (next == PACE_WAIT || next == PACE_SLOW) wait_briefly(device);
        /* A UART sends whether or not anything listens. */
        if (!self->bench.model && !self->has_fifo_pins) data_channel(self)->to_board.size = 0;
        tr_usb_serve(device);
        serve_port(self);
        pthread_mutex_unlock(&device->lock);
        if (self->node) tr_testbed_update(self->testbed, self->node);
        pthread_mutex_lock(&device->lock);
    }
    pthread_mutex_unlock(&device->lock);
    if (self->failure) self->failed();
    return NULL;
}

tr_status tr_fpga_start(tr_fpga *fpga, tr_error *err) {
    const int cause = pthread_create(&fpga->thread, NULL, run, fpga);
    if (cause) return TR_FAIL(err, TR_ERR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    fpga->running = true;
    return TR_OK;
}

void tr_fpga_stop(tr_fpga *fpga) {
    if (!fpga->running) return;
    pthread_mutex_lock(&fpga->device.lock);
    fpga->stopping = true;
    pthread_cond_signal(&fpga->device.change);
    pthread_mutex_unlock(&fpga->device.lock);
    pthread_join(fpga->thread, NULL);
    fpga->running = false;
}
