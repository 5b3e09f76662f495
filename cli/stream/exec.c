#include <string.h>

#include "cli/common/console.h"
#include "cli/common/failures.h"
#include "cli/common/setup.h"
#include "cli/common/totals.h"
#include "cli/common/trial_row.h"
#include "cli/stream/commands.h"
#include "driver/locate/edit.h"
#include "driver/port/replay.h"
#include "isa/hw_file.h"

static const cli_column columns[] = {{"case", "case", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"correct", "correct", CELL_TEXT},
                                     {"cycles", "cycles", CELL_COUNT},
                                     CLI_SHARE_COLUMN,
                                     {"host_seconds", "host ms", CELL_MILLISECONDS},
                                     {"predicted", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT}};
static const cli_totals totals = {
    .name = "case", .measure = "cycles", .groups = {"device"}, .sums = {"host_seconds"}};

typedef struct {
    const cli_args *args;
    cli_report report;
    tr_port ports[CLI_MAX_DEVICES]; /* Kept open while the hardware stays the same. */
    tr_buffer image;
    tr_case earlier; /* The last case, which may have left something behind in the core. */
    tr_map taken;    /* For cli_failure_folder. */
} executor;

static tr_status open_port(tr_port *port, const tr_device_spec *spec, tr_error *err) {
    if (port->self && (port->driver->exclusive || tr_hw_equal(&port->hw, &spec->hw))) return TR_OK;
    tr_port_close(port);
    const tr_port_driver *driver;
    TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
    return tr_port_open(driver, spec, &cli_notes, port, err);
}

static void report_leftovers(const tr_port *port, const char *folder, const tr_run_report *run,
                             cJSON *row) {
    const uint32_t count = run->stats.leftovers.total;
    if (count == 0) return;
    tr_json_add_count(row, "tokens_left", count);
    tr_note(&cli_notes, "%s leaves %u token%s over, so on %s %s", folder, count,
            count == 1 ? "" : "s", port->driver->name,
            tr_port_lacks_reset(port) ? "it ran with more instructions that take what is left"
                                      : "the core was reset after it");
}

/* Prints the error with what the search found. */
static void locate(executor *self, const tr_device_spec *spec, tr_port *port, const char *folder,
                   const tr_case *failed, const tr_error *failure, cJSON *row) {
    tr_path parent, small;
    tr_finding finding;
    tr_error why;
    tr_status status = cli_failure_folder(self->args, &self->taken, tr_buffer_text(&failed->name),
                                          port->driver->name, &parent, &why);
    if (!status) {
        tr_locate_request request = cli_locate_request(self->args, spec, parent.text, &small);
        request.failed = failed;
        request.port = port;
        if (self->earlier.insns.size && tr_hw_equal(&self->earlier.isa.hw, &failed->isa.hw))
            request.earlier = &self->earlier;
        status = tr_locate(&request, &cli_notes, &finding, &why);
    }
    tr_buffer text = {0};
    cli_add_finding(status, &finding, &why, spec, &text, row);
    cli_say("error: %s: on %s: %s%s", folder, port->driver->name, failure->text,
            tr_buffer_text(&text));
    tr_buffer_free(&text);
}

static tr_status run_on(executor *self, const tr_device_spec *spec, tr_port *port,
                        const char *folder, const tr_case *found, tr_error *err) {
    const tr_hw_name needed = tr_hw_geometry(&found->isa.hw), present = tr_hw_geometry(&port->hw);
    if (strcmp(needed.text, present.text) != 0)
        return TR_FAIL(err, TR_ERR_INPUT, "the case is for %s, but the board is %s", needed.text,
                       present.text);
    tr_case checked = *found; /* It is checked against the board's hardware, not its own. */
    tr_isa_init(&checked.isa, &port->hw);
    tr_run_report run;
    const tr_status status = tr_replay(port, &checked, &self->image, &run, err);
    const bool finished = !status || status == TR_ERR_MISMATCH;
    cJSON *row = cli_case_row(folder, found);
    cJSON_AddStringToObject(row, "device", port->driver->name);
    cJSON_AddItemToObject(row, "correct",
                          status || found->has_after ? cJSON_CreateBool(!status)
                                                     : cJSON_CreateNull());
    if (!port->host_timed)
        cJSON_AddItemToObject(
            row, "cycles", finished ? cJSON_CreateNumber((double)run.cycles) : cJSON_CreateNull());
    if (port->host_timed && finished) cJSON_AddNumberToObject(row, "seconds", run.seconds);
    cJSON_AddNumberToObject(row, "host_seconds", run.host_seconds);
    cJSON_AddBoolToObject(row, "predicted", port->driver->predicts);
    cli_add_counters(row, &run);
    if (finished) report_leftovers(port, folder, &run, row);
    if (status) cJSON_AddStringToObject(row, "error", err->text);
    const bool locates = cli_should_locate(self->args, spec, status);
    if (locates) locate(self, spec, port, folder, &checked, err, row);
    cli_report_add(&self->report, row);
    if (locates) return CLI_FAIL_REPORTED(err, status);
    tr_error_locate(err, status, "on %s", port->driver->name);
    return status;
}

static tr_status run_case(void *context, const char *folder, const tr_case *found, tr_error *err) {
    executor *self = context;
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(cli_device_specs(self->args, &found->isa.hw, specs, err));
    tr_status first = TR_OK;
    for (size_t i = 0; i < self->args->device_count; i++) {
        TR_TRY(open_port(&self->ports[i], &specs[i], err));
        tr_error later; /* Only the first error is returned; the rows show the others. */
        const tr_status status =
            run_on(self, &specs[i], &self->ports[i], folder, found, first ? &later : err);
        if (!first) first = status;
    }
    if (self->args->operand_count > 1) TR_TRY(tr_case_copy(&self->earlier, found, err));
    return first;
}

/* `context` holds the first case's hardware, or zeros. */
static tr_status check_wave(void *context, const char *folder, const tr_case *found,
                            tr_error *err) {
    tr_hw *first = context;
    (void)folder;
    if (!first->clock_mhz) *first = found->isa.hw;
    if (tr_hw_equal(first, &found->isa.hw)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "--wave can hold the waves of only one hardware config");
}

static tr_status check_usage(const cli_args *args, tr_error *err) {
    const tr_hw any = tr_hw_default();
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(cli_device_specs(args, &any, specs, err));
    TR_TRY(cli_need_ports(args, err));
    return args->text[OPT_WAVE] ? cli_each_case(args, check_wave, &(tr_hw){0}, err) : TR_OK;
}

static tr_status execute(const cli_args *args, tr_error *err) {
    TR_TRY(check_usage(args, err));
    executor self = {.args = args, .report = CLI_REPORT(args, columns)};
    const tr_status status = cli_each_case(args, run_case, &self, err);
    cli_report_add_totals(&self.report, &totals);
    cli_report_finish(&self.report);
    for (size_t i = 0; i < TR_COUNT(self.ports); i++)
        tr_port_close(&self.ports[i]);
    tr_buffer_free(&self.image);
    tr_case_free(&self.earlier);
    tr_map_free(&self.taken);
    return status;
}

const cli_command cli_exec = {
    .name = "exec",
    .usage = "CASE...",
    .summary = "Runs case folders and compares the memory with dram_after.bin",
    .details = "Each case runs with its own hardware config; --hw gives "
               "the keys that it leaves out. A stream that\n"
               "`tilerig check` refuses is not run, unless it only leaves tokens over.",
    .example = "tests/vectors/1x16-mlp -d rtl -d sim --back-pressure 30",
    .options = {RTL_OPTIONS, OPT_WAVE, FAILURE_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_SEED, OPT_JSON, OPT_CSV},
    .device_help = CLI_ACCELERATORS_HELP,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = execute};
