#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/signals.h"
#include "cli/common/table.h"
#include "cli/extras/seismic/commands.h"
#include "extras/seismic/operators/volume_keys.h"
#include "extras/seismic/volume/compute.h"

static const cli_column columns[] = {{"workload", "workload", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"dt", "dt", CELL_FINE},
                                     {"slabs", "slabs", CELL_COUNT},
                                     {"slab", "of", CELL_TEXT},
                                     {"source", "config", CELL_TEXT},
                                     {"seconds", "seconds", CELL_FINE},
                                     {"output", "output", CELL_TEXT},
                                     {"image", "image", CELL_TEXT},
                                     {"section", "section", CELL_TEXT},
                                     {"low", "colours from", CELL_FINE},
                                     {"high", "to", CELL_FINE}};
enum { IMAGE_COLUMNS = 4 };

static const cli_option section_options[] = {
    [TR_INLINES] = OPT_INLINE, [TR_CROSSLINES] = OPT_CROSSLINE, [TR_TIME] = OPT_SAMPLE};

typedef struct {
    const cli_args *args;
    const char *device;
    tr_target target;
    tr_volume_input input;
    tr_section section;
    tr_choice choice, on_whole;
    tr_volume_job job;
} session;

static tr_status find_attribute(const char *name, tr_attribute *attribute, tr_error *err) {
    *attribute = tr_attribute_named(name);
    if (*attribute) return TR_OK;
    tr_known_names known = {.typed = name};
    tr_attribute_list_names(&known);
    return tr_known_refuse(&known, "attribute", err);
}

static tr_status read_budget(const char *text, uint64_t *bytes, tr_error *err) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1e6},   {"k", 1e3},       {"kB", 1e3}, {"KiB", 1 << 10}, {"M", 1e6},
                 {"MB", 1e6}, {"MiB", 1 << 20}, {"G", 1e9},  {"GB", 1e9},      {"GiB", 1 << 30}};
    char *unit;
    const double number = strtod(text, &unit);
    for (size_t i = 0; number > 0 && i < TR_COUNT(units); i++) {
        if (strcasecmp(unit + strspn(unit, " "), units[i].name) != 0) continue;
        *bytes = (uint64_t)fmin(round(number * units[i].bytes), (double)(SIZE_MAX / 2));
        return TR_OK;
    }
    return TR_FAIL(err, TR_ERR_INPUT, "--memory must be a size such as 500M or 2G, not \"%.40s\"",
                   text);
}

static tr_status find_target(session *self, tr_error *err) {
    const cli_args *args = self->args;
    if (args->device_count > 1) return TR_FAIL(err, TR_ERR_INPUT, "attribute takes one device");
    self->device = args->text[OPT_DEVICE] ? args->devices[0] : "cpu";
    const tr_backend *backend;
    if (tr_backend_find(self->device, &backend, NULL) || backend == &tr_backend_accelerator)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "attributes run on cpu, cuda[:N] and opencl[:N], not on \"%.60s\"",
                       self->device);
    const tr_device_spec spec = {
        .uri = self->device, .hw = tr_hw_default(), .threads = (uint32_t)args->number[OPT_THREADS]};
    return tr_target_describe(&spec, &self->target, err);
}

static tr_status apply_volume_options(const cli_args *args, tr_volume *volume, tr_error *err) {
    if (args->text[OPT_PRECISION])
        TR_TRY(tr_volume_read_dtype(args->text[OPT_PRECISION], volume, err));
    return args->text[OPT_DT] ? tr_volume_read_interval(args->text[OPT_DT], volume, err) : TR_OK;
}

static tr_status open_input(session *self, tr_attribute attribute, tr_error *err) {
    const cli_args *args = self->args;
    const tr_volume_reading how = {
        {(int)args->number[OPT_INLINE_BYTE], (int)args->number[OPT_CROSSLINE_BYTE]},
        tr_attribute_halo(attribute) > 0,
        self->job.interrupted,
        &cli_notes};
    tr_volume volume = {0};
    TR_TRY(apply_volume_options(args, &volume, err)); /* Opening a SEG-Y file may read all of it. */
    TR_TRY(tr_volume_open(args->operands[1], &how, &self->input, err));
    volume = self->input.volume;
    TR_TRY(apply_volume_options(args, &volume, err));
    if (volume.interval_ms == 0 && tr_attribute_uses_frequency(attribute))
        return TR_FAIL(err, TR_ERR_INPUT, "%s has no sample interval; give it with --dt MS",
                       self->input.path);
    if (volume.interval_ms == 0) volume.interval_ms = TR_USUAL_INTERVAL_MS;
    self->job.workload = tr_attribute_workload(attribute, volume);
    return TR_OK;
}

static tr_status choose_section(session *self, tr_error *err) {
    const cli_args *args = self->args;
    const tr_volume *volume = &self->input.volume;
    size_t axis = volume->crosslines == 1 && volume->inlines > 1 ? TR_CROSSLINES : TR_INLINES;
    const int64_t *number = NULL;
    for (size_t each = 0; each < TR_COUNT(section_options); each++) {
        if (!args->text[section_options[each]]) continue;
        axis = each;
        number = &args->number[section_options[each]];
    }
    if (!args->text[OPT_IMAGE]) return TR_OK;
    return tr_section_start(&self->input, axis, number, &self->section, err);
}

/* Uses the config that was tuned on the whole volume for the slabs, if they can run it. */
static bool reuse_config_of_whole(session *self, const tr_workload *whole,
                                  const tr_config_request *request) {
    tr_choice *slab = &self->choice, *found = &self->on_whole;
    tr_task_init(&found->task, &self->target, whole);
    if (tr_resolve_configs(request, found, 1, NULL, &found->error) ||
        strcmp(found->source, "log") != 0)
        return false;
    const tr_space *space = &slab->task.space;
    slab->config = tr_space_config(space, 0);
    for (uint32_t k = 0; k < found->task.space.knob_count; k++) /* A slab may lack a choice. */
        (void)tr_config_set(space, &slab->config, found->task.space.knobs[k].name,
                            found->config.values[k], NULL);
    if (tr_task_check(&slab->task, &slab->config, NULL)) return false;
    slab->source = found->source;
    return true;
}

static tr_status choose_config(session *self, const tr_workload *whole, tr_error *err) {
    tr_choice *choice = &self->choice;
    tr_config_request request;
    TR_TRY(cli_config_request(self->args, &request, err));
    tr_task_init(&choice->task, &self->target, &self->job.slabs.workload);
    if (!(request.log_count && self->job.slabs.count > 1 &&
          reuse_config_of_whole(self, whole, &request)))
        TR_TRY(tr_resolve_configs(&request, choice, 1, &cli_notes, err));
    self->job.task = &choice->task;
    self->job.config = choice->config;
    return choice->status ? TR_FAIL(err, choice->status, "%s", choice->error.text) : TR_OK;
}

static void show_progress(uint64_t done, uint64_t all) {
    char text[64];
    snprintf(text, sizeof text, "[%" PRIu64 " of %" PRIu64 " slabs done]", done, all);
    cli_show_status(done < all ? text : "");
}

static void report(const session *self, tr_colour_range range, double seconds) {
    const tr_volume_job *job = &self->job;
    const tr_volume *slab = tr_volume_of(&job->slabs.workload);
    cli_report table = CLI_REPORT(self->args, columns);
    cJSON *row = cJSON_CreateObject();
    char text[64];
    cJSON_AddStringToObject(row, "workload", job->workload.name);
    cJSON_AddStringToObject(row, "device", self->device);
    cJSON_AddNumberToObject(row, "dt", slab->interval_ms);
    tr_json_add_count(row, "slabs", job->slabs.count);
    snprintf(text, sizeof text, "%u-%u-%u", slab->inlines, slab->crosslines, slab->samples);
    cJSON_AddStringToObject(row, "slab", text);
    cJSON_AddStringToObject(row, "source", self->choice.source);
    cJSON_AddItemToObject(row, "knobs", tr_config_to_json(&job->task->space, &job->config));
    cJSON_AddNumberToObject(row, "seconds", seconds);
    if (job->output_path) cJSON_AddStringToObject(row, "output", job->output_path);
    if (job->image_path) {
        snprintf(text, sizeof text, "%s %" PRId64, tr_section_axis_name(self->section.axis),
                 self->section.number);
        cJSON_AddStringToObject(row, "image", job->image_path);
        cJSON_AddStringToObject(row, "section", text);
        cJSON_AddNumberToObject(row, "low", range.low);
        cJSON_AddNumberToObject(row, "high", range.high);
    } else {
        table.column_count -= IMAGE_COLUMNS;
    }
    cli_report_add(&table, row);
    cli_report_finish(&table);
}

static tr_status compute(session *self, tr_error *err) {
    const double started = tr_clock_steady();
    const cli_args *args = self->args;
    tr_attribute attribute;
    uint64_t budget;
    tr_workload whole;
    tr_colour_range range = {0};
    TR_TRY(find_attribute(args->operands[0], &attribute, err));
    TR_TRY(find_target(self, err));
    /* A GPU holds a second copy of the slab, and may share the host's memory. */
    const char *usual = self->target.backend == &tr_backend_cpu ? "128M" : "64M";
    TR_TRY(read_budget(args->text[OPT_MEMORY] ? args->text[OPT_MEMORY] : usual, &budget, err));
    TR_TRY(open_input(self, attribute, err));
    TR_TRY(choose_section(self, err));
    TR_TRY(tr_volume_lowered_workload(&self->input, &self->job.workload, &whole, err));
    TR_TRY(tr_slabs_cut(&whole, budget, self->input.by_crossline, &self->job.slabs, err));
    TR_TRY(choose_config(self, &whole, err));
    TR_TRY(tr_volume_compute(&self->job, &range, err));
    report(self, range, tr_clock_steady() - started);
    return TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    if (!args->text[OPT_OUTPUT_FILE] && !args->text[OPT_IMAGE])
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig attribute %s", cli_attribute.usage);
    if (args->text[OPT_IMAGE] && !tr_path_has_suffix(args->text[OPT_IMAGE], ".png"))
        return TR_FAIL(err, TR_ERR_INPUT, "--image writes a PNG, so its name must end in .png: %s",
                       args->text[OPT_IMAGE]);
    size_t sections = 0;
    for (size_t each = 0; each < TR_COUNT(section_options); each++)
        sections += args->text[section_options[each]] != NULL;
    if (sections > (args->text[OPT_IMAGE] ? 1 : 0))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "give one of --inline, --crossline and --sample, and --image with it");
    session self = {.args = args};
    self.job = (tr_volume_job){.input = &self.input,
                               .output_path = args->text[OPT_OUTPUT_FILE],
                               .image_path = args->text[OPT_IMAGE],
                               .section = &self.section,
                               .interrupted = cli_catch_every_signal(),
                               .progress = args->text[OPT_QUIET] ? NULL : show_progress};
    const tr_status status = compute(&self, err);
    free(self.section.values);
    tr_volume_close(&self.input);
    return status;
}

const cli_command cli_attribute = {
    .name = "attribute",
    .usage = "OP IN -o OUT [--image FILE.png]",
    .summary = "Computes a seismic attribute of a .npy or SEG-Y volume of any size",
    .details =
        "OP is one of the 18 operators, such as envelope, inst-phase or sweetness. OUT is .npy,\n"
        "or SEG-Y if it ends in .sgy or .segy; with --image it may be left out.\n"
        "The device is cpu (the default here), cuda[:N] or opencl[:N].",
    .example = "envelope f3.sgy -o envelope.sgy --image envelope.png --inline 120",
    .options = {OPT_LOG, OPT_INDEX, OPT_KNOBS, OPT_OUTPUT_FILE, OPT_PRECISION, OPT_DT, OPT_MEMORY,
                OPT_IMAGE, OPT_INLINE, OPT_CROSSLINE, OPT_SAMPLE, OPT_INLINE_BYTE,
                OPT_CROSSLINE_BYTE},
    .common = {OPT_DEVICE, OPT_THREADS, OPT_JSON, OPT_CSV, OPT_QUIET},
    .device_help = "cpu (default), cuda[:N], opencl[:N]",
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
