#include "sim/board/emulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/board/fpga.h"

/* Far enough to show in `board test`, and near enough for a UART to work. */
static const double clock_error = 0.03;
/* Any bridge that is used as a serial port. */
static const tr_chip_type serial_bridge = {.channels = 1, .buffer_bytes = 4096};
static const tr_chip_type sipeed_bridge = {.channels = 1, .buffer_bytes = 8192, .is_sipeed = true};

struct tr_emulator {
    tr_emulator_options options;
    tr_testbed *testbed;
    uint32_t count;
    tr_fpga boards[];
};

static uint32_t clock_hz(const tr_emulator_options *options) {
    const double error = options->fault == TR_BOARD_FAST_CLOCK   ? clock_error
                         : options->fault == TR_BOARD_SLOW_CLOCK ? -clock_error
                                                                 : 0;
    return (uint32_t)(options->recipe.board->hw.clock_mhz * 1e6 * (1 + error));
}

static tr_status add_board(tr_emulator *self, const tr_chip_type *chip,
                           const tr_bench_functions *functions, tr_random *seeds, tr_error *err) {
    const tr_emulator_options *options = &self->options;
    tr_fpga *fpga = &self->boards[self->count++];
    tr_usb_device *device = &fpga->device;
    fpga->has_fifo_pins = tr_bench_has_fifo_pins(options->recipe.board);

    char serial[sizeof device->chip.serial];
    snprintf(serial, sizeof serial, "EMU%04u", self->count);
    tr_usb_init(device, chip, serial, tr_random_next(seeds));
    /* Only channel A has a synchronous FIFO; beside a UART, it loads the FPGA. */
    device->data_channel = fpga->has_fifo_pins ? 0 : chip->channels - 1;
    device->faults = options->link_faults;
    if (self->count > 1) device->faults.unplug_after = device->faults.reset_after = 0;
    if (options->fault == TR_BOARD_IN_USE && !options->on_serial_port)
        device->interfaces[device->data_channel] = (tr_usb_interface){.owner = self};

    fpga->failed = options->failed;
    fpga->fifo.random.state = tr_random_next(seeds);
    if (!functions) return TR_OK;
    fpga->bench = (tr_bench){functions, functions->open(tr_random_next(seeds)), clock_hz(options),
                             options->fault == TR_BOARD_GLITCHES};
    if (!fpga->bench.model) return TR_FAIL(err, TR_ERR_SYSTEM, "cannot start %s", serial);
    TR_TRY(tr_monitor_open(&options->recipe.board->hw, &fpga->monitor, err));
    tr_monitor_attach(fpga->monitor, functions, fpga->bench.model);
    return TR_OK;
}

tr_status tr_emulator_make(const tr_emulator_options *options, const tr_notes *notes,
                           tr_emulator **out, tr_error *err) {
    *out = NULL;
    const tr_board *board = options->recipe.board;
    const tr_chip_type *chip = tr_chip_type_find(tr_board_text(board, "chip"));
    const bool has_uart = strcmp(tr_board_text(board, "link"), "uart") == 0;
    const bool on_serial_port = options->on_serial_port || (has_uart && !chip);
    if (has_uart && on_serial_port)
        chip = chip && chip->is_sipeed ? &sipeed_bridge : &serial_bridge;
    if (!chip)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is not a USB board, so it cannot be emulated",
                       board->name.text);
    if (options->on_serial_port && !has_uart)
        return TR_FAIL(err, TR_ERR_INPUT, "%s has no UART, so it cannot be on a serial port",
                       board->name.text);
    const tr_bench_functions *functions = NULL;
    if (options->count && tr_board_fault_runs_design(options->fault))
        TR_TRY(tr_bench_load(&options->recipe, notes, &functions, err));
    tr_emulator *self = *out = calloc(1, sizeof *self + options->count * sizeof *self->boards);
    if (!self) return TR_NO_MEMORY(err);
    self->options = *options;
    self->options.on_serial_port = on_serial_port;
    tr_random seeds = {options->seed};
    while (self->count < options->count)
        TR_TRY(add_board(self, chip, functions, &seeds, err));
    return TR_OK;
}

bool tr_emulator_has_serial_ports(const tr_emulator *emulator) {
    return emulator->options.on_serial_port;
}

static tr_status plug(tr_emulator *self, uint32_t index, tr_error *err) {
    const tr_emulator_options *options = &self->options;
    tr_fpga *board = &self->boards[index];
    board->testbed = self->testbed;
    if (options->on_serial_port)
        return tr_serial_node_plug(self->testbed, &board->device,
                                   tr_board_text(options->recipe.board, "chip"), index + 1,
                                   options->fault, &board->port, err);
    return tr_testbed_plug(self->testbed, &board->device, options->fault != TR_BOARD_NO_PERMISSION,
                           &board->node, err);
}

tr_status tr_emulator_start(tr_emulator *emulator, tr_error *err) {
    TR_TRY(tr_testbed_open(&emulator->testbed, err));
    for (uint32_t i = 0; i < emulator->count; i++)
        TR_TRY(plug(emulator, i, err));
    for (uint32_t i = 0; i < emulator->count; i++)
        TR_TRY(tr_fpga_start(&emulator->boards[i], err));
    return TR_OK;
}

tr_status tr_emulator_stop(tr_emulator *emulator, tr_error *err) {
    for (uint32_t i = 0; i < emulator->count; i++)
        tr_fpga_stop(&emulator->boards[i]);
    tr_testbed_close(emulator->testbed);
    emulator->testbed = NULL;
    for (uint32_t i = 0; i < emulator->count; i++) {
        const tr_fpga *board = &emulator->boards[i];
        if (board->failure)
            return TR_FAIL(err, TR_ERR_DEVICE, "the emulated board %s stopped: %s",
                           board->device.chip.serial, board->failure);
    }
    return TR_OK;
}

void tr_emulator_describe_faults(const tr_emulator *emulator, tr_buffer *text) {
    for (uint32_t i = 0; i < emulator->count; i++) {
        const tr_fpga *board = &emulator->boards[i];
        const tr_usb_device *device = &board->device;
        tr_buffer lines = {0};
        if (!board->monitor) continue;
        tr_monitor_describe(board->monitor, board->failure, &lines);
        if (!board->failure && !device->unplugged && device->to_board.bytes &&
            !device->to_host.bytes)
            tr_buffer_printf(&lines, "\n  it has its bitstream, but its link has answered none "
                                     "of the bytes that it was sent");
        if (lines.size)
            tr_buffer_printf(text, "%sinside the emulated board %s:%s", text->size ? "\n" : "",
                             device->chip.serial, tr_buffer_text(&lines));
        tr_buffer_free(&lines);
    }
}

void tr_emulator_statistics(const tr_emulator *emulator, tr_buffer *lines) {
    for (uint32_t i = 0; i < emulator->count; i++) {
        const tr_usb_device *device = &emulator->boards[i].device;
        cJSON *line = cJSON_CreateObject();
        cJSON_AddStringToObject(line, "serial", device->chip.serial);
        tr_json_add_count(line, "bytes_to_board", device->to_board.bytes);
        tr_json_add_count(line, "bytes_to_host", device->to_host.bytes);
        tr_json_add_count(line, "cycles", emulator->boards[i].cycles);
        tr_json_add_count(line, "corrupted", device->corrupted);
        tr_json_add_count(line, "dropped", device->dropped);
        cJSON_AddBoolToObject(line, "unplugged", device->unplugged);
        tr_json_add_count(line, "resets", emulator->boards[i].resets);
        cJSON *interfaces = cJSON_AddObjectToObject(line, "interfaces");
        const uint32_t channels = emulator->boards[i].port ? 0 : device->chip.type->channels;
        for (uint32_t channel = 0; channel < channels; channel++) {
            const tr_usb_interface *interface = &device->interfaces[channel];
            cJSON *item = cJSON_AddObjectToObject(interfaces, channel ? "B" : "A");
            cJSON_AddBoolToObject(item, "driver_attached", interface->driver_attached);
            tr_json_add_count(item, "detached", interface->detach_count);
        }
        tr_json_format(lines, line);
        tr_buffer_printf(lines, "\n");
        cJSON_Delete(line);
    }
}

void tr_emulator_free(tr_emulator *emulator) {
    if (!emulator) return;
    tr_emulator_stop(emulator, NULL);
    for (uint32_t i = 0; i < emulator->count; i++) {
        const tr_bench *bench = &emulator->boards[i].bench;
        if (bench->model) bench->functions->close(bench->model);
        tr_monitor_close(emulator->boards[i].monitor);
        tr_serial_node_free(emulator->boards[i].port);
        tr_usb_destroy(&emulator->boards[i].device);
    }
    free(emulator);
}
