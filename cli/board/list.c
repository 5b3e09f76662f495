#include "base/embedded.h"
#include "base/file.h"
#include "cli/board/commands.h"
#include "cli/common/signals.h"
#include "cli/common/table.h"
#include "driver/port/port.h"
#include "driver/port/serial/ports.h"
#include "driver/port/usb/chips.h"
#include "isa/board.h"

static const cli_column columns[] = {
    {"board", "board", CELL_TEXT},       {"attached", "attached", CELL_TEXT},
    {"device", "device", CELL_TEXT},     {"serial", NULL, CELL_TEXT},
    {"path", "USB path", CELL_TEXT},     {"chip", "chip", CELL_TEXT},
    {"hardware", "hardware", CELL_TEXT}, {"description", "description", CELL_TEXT}};

static void add_identity(cJSON *row, const tr_port_driver *driver, const char *uri) {
    const tr_device_spec spec = {.uri = uri, .interrupted = cli_catch_signals()};
    tr_port_identity identity;
    tr_error why;
    if (tr_port_identify(driver, &spec, &identity, &why)) {
        cJSON_AddStringToObject(row, "description", why.text);
    } else {
        cJSON_AddStringToObject(row, "board", identity.board);
        cJSON_AddStringToObject(row, "hardware", tr_hw_geometry(&identity.hw).text);
    }
}

static cJSON *describe_chip(const tr_chip *chip, bool identify) {
    char uri[96];
    snprintf(uri, sizeof uri, "ftdi:%s", tr_chip_selector(chip));
    cJSON *row = cJSON_CreateObject();
    cJSON_AddTrueToObject(row, "attached");
    cJSON_AddStringToObject(row, "device", uri);
    cJSON_AddStringToObject(row, "serial", chip->serial);
    cJSON_AddStringToObject(row, "path", chip->path);
    cJSON_AddStringToObject(row, "chip", chip->kind->name);
    if (!identify && !chip->denied) return row;
    snprintf(uri, sizeof uri, "ftdi:%s", chip->path); /* Serials can repeat. */
    add_identity(row, &tr_port_ftdi, uri);
    return row;
}

/* A serial port may belong to a printer or a modem, so only those that -d names are asked. */
static bool is_asked(const cli_args *args, const char *uri) {
    for (size_t i = 0; args->text[OPT_IDENTIFY] && i < args->device_count; i++)
        if (strcmp(args->devices[i], uri) == 0) return true;
    return false;
}

static tr_status add_serial_ports(const cli_args *args, cli_report *report, tr_error *err) {
    tr_buffer ports = {0};
    const tr_status status =
        tr_serial_check_build(NULL) ? TR_OK : tr_serial_ports_list(&ports, err);
    TR_EACH (const tr_serial_port, port, ports) {
        char uri[96];
        snprintf(uri, sizeof uri, "serial:%s", port->path);
        cJSON *row = cJSON_CreateObject();
        cJSON_AddTrueToObject(row, "attached");
        cJSON_AddStringToObject(row, "device", uri);
        cJSON_AddStringToObject(row, "serial", port->serial);
        cJSON_AddStringToObject(row, "chip", port->chip);
        if (is_asked(args, uri)) add_identity(row, &tr_port_serial, uri);
        cli_report_add(report, row);
    }
    tr_buffer_free(&ports);
    return status;
}

static tr_status add_supported(cli_report *report, const char *name, tr_error *err) {
    tr_board board = {0};
    const tr_status status = tr_board_load_built_in(name, &board, err);
    if (!status) {
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "board", name);
        cJSON_AddFalseToObject(row, "attached");
        cJSON_AddStringToObject(row, "chip", tr_board_text(&board, "chip"));
        cJSON_AddStringToObject(row, "hardware", tr_hw_geometry(&board.hw).text);
        cJSON_AddStringToObject(row, "description", tr_board_text(&board, "description"));
        cli_report_add(report, row);
    }
    tr_board_free(&board);
    return status;
}

static tr_status list(const cli_args *args, tr_error *err) {
    if (args->text[OPT_UDEV_RULES]) {
        for (const tr_embedded_file *file = tr_embedded_files; file->path; file++)
            if (tr_path_has_suffix(file->path, ".rules")) fputs(file->text, stdout);
        return TR_OK;
    }
    cli_report report = CLI_REPORT(args, columns);
    tr_buffer chips = {0};
    tr_status status = tr_chips_list(&chips, err);
    TR_EACH (const tr_chip, chip, chips)
        cli_report_add(&report, describe_chip(chip, args->text[OPT_IDENTIFY] != NULL));
    tr_buffer_free(&chips);
    if (!status) status = add_serial_ports(args, &report, err);
    tr_hw_name name;
    for (uint32_t i = 0; !status && tr_hw_board(i, &name); i++)
        status = add_supported(&report, name.text, err);
    cli_report_finish(&report);
    return status;
}

const cli_command cli_board_list = {
    .name = "board list",
    .usage = "",
    .summary = "Lists the FTDI chips and serial ports on USB, then the supported boards",
    .details = "It reads only USB descriptors, so other serial devices go on working. Several "
               "boards share one\nchip, so only --identify can tell which is which. It asks a "
               "serial port only\nif -d names it as it is listed.",
    .example = "--identify",
    .options = {OPT_IDENTIFY, OPT_UDEV_RULES},
    .common = {OPT_DEVICE, OPT_JSON, OPT_CSV},
    .device_help = "serial:PATH, a port that --identify may ask; repeatable",
    .run = list};
