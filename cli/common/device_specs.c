#include "cli/common/device_specs.h"

#include <string.h>

#include "cli/common/console.h"
#include "cli/common/signals.h"
#include "cli/common/waveform.h"
#include "isa/board_name.h"
#include "isa/hw_file.h"
#include "tuner/resolve/devices.h"

cli_device_name cli_name_device(const char *device, const char *hw) {
    cli_device_name name;
    if (hw && *hw)
        snprintf(name.text, sizeof name.text, "%.120s (%.256s)", device, hw);
    else
        snprintf(name.text, sizeof name.text, "%s", device);
    return name;
}

tr_status cli_read_hw(const cli_args *args, tr_hw *hw, tr_error *err) {
    *hw = tr_hw_default();
    return args->text[OPT_HW] ? tr_hw_load_with_notes(args->text[OPT_HW], &cli_notes, hw, err)
                              : TR_OK;
}

static tr_status check_name(const cli_args *args, size_t device, tr_error *err) {
    const char *uri = args->devices[device], *key = tr_farm_key_of(uri);
    const tr_backend *backend;
    const tr_port_driver *driver;
    tr_error why;
    if (key) TR_TRY(tr_farm_check_key(key, err));
    if (!key && tr_backend_find(uri, &backend, &why)) {
        tr_hw_name board;
        if (tr_board_is_built_in(uri, &board))
            return TR_FAIL(err, TR_ERR_INPUT,
                           "%s is a board, and -d says how to reach one. Use -d sim --hw %s to "
                           "simulate it, -d ftdi or -d serial for a board on USB, or -d axi on a "
                           "Zynq",
                           board.text, board.text);
        /* The library does not list farms, which are no back end. */
        const bool lists = strstr(why.text, "; there are: ") != NULL;
        return TR_FAIL(err, TR_ERR_INPUT, "%s%s", why.text, lists ? ", farm:KEY" : "");
    }
    if (!key && (tr_port_driver_find(uri, &driver, NULL) || !driver->exclusive)) return TR_OK;
    for (size_t earlier = 0; earlier < device; earlier++)
        if (strcmp(args->devices[earlier], uri) == 0)
            return TR_FAIL(err, TR_ERR_INPUT, "-d %s is given twice", uri);
    return TR_OK;
}

tr_status cli_device_specs(const cli_args *args, const tr_hw *hw, tr_device_spec *specs,
                           tr_error *err) {
    const char *hw_name = args->text[OPT_HW];
    const bool for_tvm = args->text[OPT_TVM_COMPATIBLE] != NULL;
    size_t simulating_rtl = 0;
    for (size_t i = 0; i < args->device_count; i++) {
        TR_TRY(check_name(args, i, err));
        specs[i] =
            (tr_device_spec){.uri = args->devices[i],
                             .hw = *hw,
                             .hw_name = hw_name,
                             .wants_details = args->text[OPT_OUTPUT] || args->text[OPT_EXPLAIN],
                             .wants_timeline = args->text[OPT_EXPLAIN] || args->text[OPT_TRACE],
                             .portable = for_tvm || args->text[OPT_PORTABLE],
                             .tvm_compatible = for_tvm,
                             .threads = (uint32_t)args->number[OPT_THREADS],
                             .seed = (uint64_t)args->number[OPT_SEED]};
        if (for_tvm && hw_name)
            TR_TRY(tr_hw_tvm_board(hw_name, specs[i].tvm_board, sizeof specs[i].tvm_board, err));
        const tr_port_driver *driver;
        if (tr_port_driver_find(args->devices[i], &driver, NULL)) continue;
        if (driver->reconnect)
            specs[i].interrupted = cli_catch_signals(); /* To close it properly. */
        if (driver != &tr_port_rtl) continue;
        simulating_rtl++;
        specs[i].rtl_folder = args->text[OPT_RTL];
        specs[i].wave = cli_waveform_temporary();
        specs[i].stall_percent = (uint32_t)args->number[OPT_BACK_PRESSURE];
    }
    if (simulating_rtl == 0 &&
        (args->text[OPT_RTL] || args->text[OPT_WAVE] || args->text[OPT_BACK_PRESSURE]))
        return TR_FAIL(err, TR_ERR_INPUT, "--rtl, --wave and --back-pressure need the rtl device");
    if (simulating_rtl > 1 && args->text[OPT_WAVE])
        return TR_FAIL(err, TR_ERR_INPUT, "--wave takes one rtl device");
    return TR_OK;
}

tr_status cli_need_ports(const cli_args *args, tr_error *err) {
    const tr_port_driver *driver;
    for (size_t i = 0; i < args->device_count; i++)
        TR_TRY(tr_port_driver_find(args->devices[i], &driver, err));
    return TR_OK;
}

static bool is_simulator(const char *uri) {
    const tr_port_driver *driver;
    return tr_port_driver_find(uri, &driver, NULL) == TR_OK && !driver->exclusive;
}

static tr_status count_devices(const cli_args *args, size_t *count, tr_error *err) {
    *count = 0;
    for (size_t i = 0; i < args->device_count; i++) {
        const tr_port_driver *driver;
        if (tr_port_driver_find(args->devices[i], &driver, NULL)) driver = NULL;
        /* Its bitstream cannot identify itself, and a wrong config can hang the board. */
        if (driver == &tr_port_axi)
            return TR_FAIL(err, TR_ERR_INPUT, "-d %.60s takes one --hw: that of its bitstream",
                           args->devices[i]);
        if (driver == &tr_port_rtl && args->text[OPT_WAVE])
            return TR_FAIL(err, TR_ERR_INPUT, "--wave takes one --hw");
        *count += is_simulator(args->devices[i]) ? args->hw_count : 1;
    }
    if (*count == args->device_count)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "several --hw need -d rtl or -d sim; %.60s has hardware of its own",
                       args->devices[0]);
    if (*count > CLI_MAX_DEVICES)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "-d and --hw make %zu devices, more than the limit of %d devices", *count,
                       CLI_MAX_DEVICES);
    return TR_OK;
}

/* The specs of all -d, as if `name` were the only --hw, or as if there were none. */
static tr_status specs_with(const cli_args *args, const char *name, tr_device_spec *specs,
                            tr_error *err) {
    cli_args one = *args;
    tr_hw hw;
    one.text[OPT_HW] = name;
    TR_TRY(cli_read_hw(&one, &hw, err));
    return cli_device_specs(&one, &hw, specs, err);
}

/* `specs` are those of one simulator, one for each --hw. */
static void give_distinct_names(const cli_args *args, tr_device_spec *specs) {
    tr_hw hw[CLI_MAX_DEVICES];
    tr_hw_name names[CLI_MAX_DEVICES];
    for (size_t i = 0; i < args->hw_count; i++) {
        hw[i] = specs[i].hw;
        names[i] = tr_hw_name_of(args->hw_names[i], &hw[i]);
    }
    tr_hw_tell_names_apart(args->hw_names, hw, names, args->hw_count);
    for (size_t i = 0; i < args->hw_count; i++)
        specs[i].distinct_name = names[i];
}

tr_status cli_device_specs_by_hw(const cli_args *args, tr_device_spec *specs, size_t *count,
                                 tr_error *err) {
    if (args->hw_count <= 1) {
        *count = args->device_count;
        return specs_with(args, args->text[OPT_HW], specs, err);
    }
    tr_device_spec without[CLI_MAX_DEVICES], with[CLI_MAX_DEVICES];
    TR_TRY(specs_with(args, NULL, without, err));
    TR_TRY(count_devices(args, count, err));
    for (size_t hw = 0; hw < args->hw_count; hw++) {
        TR_TRY(specs_with(args, args->hw_names[hw], with, err));
        for (size_t device = 0, first = 0; device < args->device_count; device++) {
            if (is_simulator(args->devices[device])) {
                specs[first + hw] = with[device];
                if (hw + 1 == args->hw_count) give_distinct_names(args, &specs[first]);
                first += args->hw_count;
            } else {
                specs[first++] = without[device];
            }
        }
    }
    return TR_OK;
}
