/* Runs nextpnr and the family's packer on a synthesised design. */
#include <stdio.h>

#include "driver/board/flow_steps.h"

/* Does nothing for NULL. */
static void add_argument(tr_buffer *arguments, const char *word) {
    if (word) tr_buffer_append(arguments, &word, sizeof word);
}

static void add_listed(tr_buffer *arguments, const cJSON *list) {
    const cJSON *word;
    cJSON_ArrayForEach(word, list) {
        add_argument(arguments, cJSON_GetStringValue(word));
    }
}

/* Frees the arguments. */
static tr_status run_with(const tr_flow *flow, const tr_tool *tool, tr_buffer *arguments,
                          tr_error *err) {
    tr_buffer_append(arguments, &(const char *){NULL}, sizeof(char *));
    tr_status status = tr_buffer_status(arguments, err);
    if (!status) status = tr_flow_run_tool(flow, tool, TR_ITEMS(*arguments, const char *), err);
    tr_buffer_free(arguments);
    return status;
}

/* nextpnr is allowed to finish a design that is too slow, so that we can report its clocks. */
static tr_status run_router(const tr_flow *flow, tr_error *err) {
    const tr_recipe *recipe = &flow->recipe;
    char pins[64], megahertz[16], own_seed[16];
    snprintf(pins, sizeof pins, "%s" TR_FLOW_SOURCES "/%s",
             recipe->family->pins_prefix ? recipe->family->pins_prefix : "", recipe->family->pins);
    snprintf(megahertz, sizeof megahertz, "%u", flow->clock_mhz);
    snprintf(own_seed, sizeof own_seed, "%u", (uint32_t)tr_json_get_count(recipe->keys, "seed"));
    tr_buffer arguments = {0};
    add_argument(&arguments, flow->router.path.text);
    add_listed(&arguments, tr_json_get(recipe->part, "nextpnr"));
    add_listed(&arguments, tr_json_get(recipe->keys, "nextpnr"));
    if (recipe->family->time_paths)
        tr_buffer_append(&arguments, (const char *[]){"--sdf", TR_FLOW_DELAYS}, 2 * sizeof(char *));
    /* clang-format off */
    const char *const rest[] = {
        "--json", "top.json", recipe->family->pins_option, pins, recipe->family->routed_option,
        "routed.txt", "--freq", megahertz, "--seed", flow->seed ? flow->seed : own_seed,
        "--timing-allow-fail", "--report", "report.json", "--quiet", "--log", "nextpnr.log"};
    /* clang-format on */
    tr_buffer_append(&arguments, rest, sizeof rest);
    tr_note(flow->notes, "placing and routing; the log is %s/nextpnr.log", flow->folder.text);
    return run_with(flow, &flow->router, &arguments, err);
}

static tr_status read_delays(const tr_flow *flow, tr_figures *figures, tr_error *err) {
    const tr_family *family = flow->recipe.family;
    if (!family->time_paths) return TR_OK;
    tr_buffer delays = {0};
    tr_status status = tr_flow_read(flow, TR_FLOW_DELAYS, &delays, err);
    if (!status)
        status = family->time_paths(figures, tr_buffer_text(&delays), flow->clock_mhz, err);
    tr_buffer_free(&delays);
    return status;
}

static tr_status route(const tr_flow *flow, tr_figures *figures, tr_error *err) {
    const tr_status routed = run_router(flow, err);
    tr_buffer log = {0};
    if (!tr_flow_read(flow, "nextpnr.log", &log, NULL))
        tr_figures_read_resources(figures, tr_buffer_text(&log));
    tr_buffer_free(&log);
    if (figures->resources.size) TR_TRY(tr_figures_check_fit(figures, err));
    TR_TRY(routed);

    tr_json_file report = {.path = "nextpnr's report.json"};
    const bool readable =
        !tr_flow_read(flow, "report.json", &report.text, err) && !tr_json_file_parse(&report, err);
    if (readable) tr_figures_read_clocks(figures, report.root);
    tr_json_file_free(&report);
    if (!readable) return TR_ERR_SYSTEM;
    TR_TRY(read_delays(flow, figures, err));
    return tr_figures_check_timing(figures, err);
}

/* The packers do not check their writes, so on a full disk they succeed and leave a short file.
 * Writing it once more fails there, and elsewhere syncs it before it replaces the last good one. */
static tr_status rewrite_bitstream(const tr_flow *flow, tr_error *err) {
    tr_buffer bytes = {0};
    tr_status status = tr_flow_read(flow, flow->bitstream.text, &bytes, err);
    if (!status && bytes.size == 0)
        status = TR_FAIL(err, TR_ERR_SYSTEM, "%s wrote an empty bitstream; the disk may be full",
                         flow->packer.name);
    if (!status) status = tr_flow_write(flow, "", flow->bitstream.text, &bytes, err);
    tr_buffer_free(&bytes);
    return status ? TR_ERR_SYSTEM : TR_OK;
}

static tr_status pack(const tr_flow *flow, tr_error *err) {
    tr_buffer arguments = {0};
    add_argument(&arguments, flow->packer.path.text);
    add_argument(&arguments, flow->recipe.family->pack_option);
    add_listed(&arguments, tr_json_get(flow->recipe.part, "pack"));
    add_argument(&arguments, "routed.txt");
    add_argument(&arguments, flow->recipe.family->output_option);
    add_argument(&arguments, flow->bitstream.text);
    TR_TRY(run_with(flow, &flow->packer, &arguments, err));
    return rewrite_bitstream(flow, err);
}

tr_status tr_flow_route(const tr_flow *flow, tr_figures *figures, tr_error *err) {
    TR_TRY(route(flow, figures, err));
    return pack(flow, err);
}
