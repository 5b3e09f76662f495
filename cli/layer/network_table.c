#include "cli/layer/network_table.h"

#include <string.h>

#include "base/decimal.h"
#include "base/map.h"
#include "cli/common/table.h"
#include "cli/common/trial_row.h"
#include "cli/layer/network_costs.h"

static const cli_column columns[] = {{"workload", "layer", CELL_TEXT},
                                     {"op", "op", CELL_TEXT},
                                     {"placed", "placed", CELL_TEXT},
                                     {"rescaled_by", "rescale", CELL_TEXT},
                                     {"correct", "exact", CELL_TEXT},
                                     {"macs", "MACs", CELL_COUNT},
                                     {"cycles", "cycles", CELL_COUNT},
                                     {"seconds", "ms", CELL_MILLISECONDS},
                                     {"time_share", "share", CELL_PERCENT},
                                     {"lanes", "lanes", CELL_PERCENT},
                                     {"alone_cycles", "cycles alone", CELL_COUNT},
                                     {"alone_seconds", "ms alone", CELL_MILLISECONDS},
                                     {"baseline_cycles", "baseline", CELL_COUNT},
                                     {"change", "change", CELL_PERCENT}};

void cli_network_print_layers(const tr_network_run *run, const cJSON *layers, const cJSON *total) {
    if (!run->is_built) return;
    cJSON *rows = cJSON_Duplicate(layers, true), *last = cJSON_Duplicate(total, true);
    for (cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        if (tr_json_get(row, "alone_cycles")) cJSON_DeleteItemFromObject(row, "alone_seconds");
        if (tr_json_get(row, "host_seconds")) cJSON_DeleteItemFromObject(row, "cycles");
    }
    if (!run->alone) cJSON_DeleteItemFromObject(last, "correct");
    cJSON_AddStringToObject(last, "workload", "total");
    cJSON_AddItemToArray(rows, last);
    cli_report report = {NULL, columns, TR_COUNT(columns), rows, .has_rows = true};
    cli_report_finish(&report);
}

void cli_network_add_times(cli_side_by_side *table, const cli_setup *setup,
                           const tr_network_run *run, const cJSON *layers) {
    size_t number = 0;
    const cJSON *row;
    table->is_network = true;
    cJSON_ArrayForEach(row, layers) {
        cli_layer_time time = {.name = tr_json_get_text(row, "workload"), .repeat = 1};
        if (run->trial.error_number)
            time.no_time = run->trial.error_number == TR_TRIAL_WRONG ? "wrong" : "failed";
        else if (tr_json_get(row, "seconds"))
            time.seconds = tr_json_get_number(row, "seconds");
        else
            time.no_time = CLI_ON_HOST;
        cli_side_by_side_add(table, setup, number++, (size_t)(run->device - setup->devices), &time);
    }
}

static const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static void print_verdict(const tr_network_run *run, const char *title) {
    const tr_target *target = &run->device->target;
    const uint32_t inputs = run->reference->inputs->count;
    if (run->trial.error_number) {
        printf("%s: %s\n", title, run->trial.error_number == TR_TRIAL_WRONG ? "wrong" : "failed");
        return;
    }
    printf("%s: exact for %u input%s", title, inputs, plural(inputs, "s"));
    if (tr_target_is_accelerator(target))
        printf("; %s launch%s", tr_format_count(run->cost.launches).text,
               plural(run->cost.launches, "es"));
    if (!target->host_timed)
        printf("; %s cycles at %u MHz", cli_cycles_origin(target), target->hw.clock_mhz);
    printf("\n");
}

/* Each reason is given once, for the first layer that has it. */
static void print_reasons(const cJSON *layers) {
    tr_map given = {0};
    const cJSON *row;
    cJSON_ArrayForEach(row, layers) {
        const char *reason = tr_json_get_text(row, "reason");
        if (!*reason || tr_map_has(&given, reason, strlen(reason))) continue;
        (void)tr_map_number(&given, reason, strlen(reason), NULL, NULL);
        printf("%s is on the host: %s\n", tr_json_get_text(row, "workload"), reason);
    }
    tr_map_free(&given);
}

void cli_network_print_host_work(const cJSON *total) {
    const uint64_t rescaled = tr_json_get_count(total, "host_rescales");
    tr_buffer ops = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, tr_json_get(total, "host_ops")) {
        tr_buffer_list(&ops, item->valuestring);
    }
    printf("The host computes %s", ops.size ? ops.data : "no operator");
    tr_buffer_free(&ops);
    if (rescaled)
        printf(", and rescales the sums of %s layer%s", tr_format_count(rescaled).text,
               plural(rescaled, "s"));
    if (tr_json_get(total, "host_seconds"))
        printf(": %.4f ms, packing included", 1000 * tr_json_get_number(total, "host_seconds"));
    printf(".\n");
}

/* An accelerator's default config is the best by its timing model, so it needs no note. */
static void print_untuned(const tr_network_run *run, const cJSON *layers) {
    size_t untuned = 0, all = 0;
    const cJSON *row;
    cJSON_ArrayForEach(row, layers) {
        untuned += strcmp(tr_json_get_text(row, "source"), "default") == 0;
        all += tr_json_get(row, "source") != NULL;
    }
    if (untuned && run->device->target.host_timed)
        printf("%zu of %zu layers are untuned.\n", untuned, all);
}

void cli_network_print_outcome(const tr_network_run *run, const char *title, const cJSON *layers,
                               const cJSON *total) {
    print_verdict(run, title);
    if (!run->is_built) return;
    cli_network_print_host_work(total);
    print_reasons(layers);
    cli_network_print_sum(total);
    print_untuned(run, layers);
}
