#include "cli/layer/network_rows.h"

#include <string.h>

#include "base/hash.h"
#include "cli/common/trial_row.h"
#include "driver/workload/keys/keys.h"

static const tr_graph *graph_of(const tr_network_run *run) {
    return &run->reference->model->folded;
}

static uint64_t useful_macs(const tr_network_run *run, uint32_t index) {
    const tr_node *node = tr_graph_node(graph_of(run), index);
    const uint64_t macs = tr_node_macs(graph_of(run), index);
    if (!run->network.on_device[index]) return 0;
    return macs && node->kind == TR_NODE_LAYER ? tr_workload_useful_macs(&node->workload) : macs;
}

uint64_t cli_network_useful_macs(const tr_network_run *run) {
    uint64_t macs = 0;
    for (uint32_t node = 0; node < tr_graph_node_count(graph_of(run)); node++)
        macs += useful_macs(run, node);
    return macs;
}

double cli_network_layer_seconds(const tr_network_run *run) {
    double seconds = 0;
    for (uint32_t node = 0; node < tr_graph_node_count(graph_of(run)); node++)
        seconds += run->cost.node_seconds[node];
    return seconds;
}

/* Cycles and the host's seconds come from different clocks, so where there are cycles, only they
 * are shared out. */
static void add_layer_cost(const tr_network_run *run, uint32_t node, double total_seconds,
                           cJSON *row) {
    const tr_target *target = &run->device->target;
    const tr_network_cost *cost = &run->cost;
    const uint64_t cycles = cost->node_cycles[node], macs = useful_macs(run, node);
    if (target->host_timed) {
        cJSON_AddNumberToObject(row, "seconds", cost->node_seconds[node]);
        if (total_seconds > 0)
            cJSON_AddNumberToObject(row, "time_share", cost->node_seconds[node] / total_seconds);
        return;
    }
    tr_json_add_count(row, "cycles", cycles);
    if (!run->network.on_device[node]) {
        cJSON_AddNumberToObject(row, "host_seconds", cost->node_seconds[node]);
    } else if (cost->cycles) {
        const double share = (double)cycles / (double)cost->cycles;
        cJSON_AddNumberToObject(row, "seconds", share * cost->seconds);
        cJSON_AddNumberToObject(row, "time_share", share);
        if (macs && cycles) cJSON_AddNumberToObject(row, "lanes", cli_lanes(target, macs, cycles));
    }
}

static void add_choice(const tr_choice *choice, bool on_device, cJSON *row) {
    const tr_space *space = &choice->task.space;
    cJSON_AddStringToObject(row, "shape", tr_workload_format(&choice->task.workload).text);
    if (choice->status) cJSON_AddStringToObject(row, "reason", choice->error.text);
    if (!on_device) return;
    tr_json_add_count(row, "index", tr_space_index(space, &choice->config));
    cJSON_AddItemToObject(row, "knobs", tr_config_to_json(space, &choice->config));
    cJSON_AddStringToObject(row, "config", tr_config_format(space, &choice->config).text);
    cJSON_AddStringToObject(row, "source", choice->source);
    if (*choice->tuned_on) cJSON_AddStringToObject(row, "tuned_on", choice->tuned_on);
}

void cli_network_add_outcome(const tr_trial *trial, cJSON *row) {
    cJSON_AddBoolToObject(row, "correct", trial->error_number == TR_TRIAL_OK);
    if (trial->error_number == TR_TRIAL_OK) return;
    tr_json_add_count(row, "error_number", trial->error_number);
    cJSON_AddStringToObject(row, "error", trial->error.text);
}

void cli_network_add_target(const tr_target *target, cJSON *row) {
    cJSON_AddBoolToObject(row, "predicted", target->predicts);
    cJSON_AddBoolToObject(row, "portable", target->portable);
    cJSON_AddStringToObject(row, "fingerprint",
                            tr_hash_format(tr_target_quantized_fingerprint(target)).text);
    cJSON_AddStringToObject(row, "hw_name", target->hw_name.text);
}

cJSON *cli_network_layer_row(const tr_network_run *run, uint32_t node, double total_seconds) {
    const tr_graph *graph = graph_of(run);
    const tr_choice *choice = tr_network_choice(run, node);
    const bool on_device = run->network.on_device[node];
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "workload", tr_graph_node(graph, node)->name);
    cJSON_AddStringToObject(row, "layer_of", graph->name);
    cJSON_AddStringToObject(row, "device", run->device->target.board);
    cJSON_AddStringToObject(row, "op", tr_graph_node(graph, node)->op);
    cJSON_AddStringToObject(row, "placed", on_device ? "device" : "host");
    if (tr_device_network_host_rescales(&run->network, node))
        cJSON_AddStringToObject(row, "rescaled_by", "host");
    tr_json_add_count(row, "macs", tr_node_macs(graph, node));
    if (!run->trial.error_number) add_layer_cost(run, node, total_seconds, row);
    if (choice) add_choice(choice, on_device, row);
    cli_network_add_target(&run->device->target, row);
    if (!tr_network_ran_alone(run, node)) return row;
    const tr_trial *alone = &run->alone[node];
    cli_network_add_outcome(alone, row);
    if (alone->error_number) return row;
    if (!run->device->target.host_timed)
        tr_json_add_count(row, "alone_cycles", alone->report.cycles);
    cJSON_AddNumberToObject(row, "alone_seconds", tr_trial_seconds(alone));
    return row;
}

void cli_network_list_op(cJSON *ops, const char *op) {
    const cJSON *listed = ops ? ops->child : NULL;
    while (listed && strcmp(listed->valuestring, op) != 0)
        listed = listed->next;
    if (!listed) cJSON_AddItemToArray(ops, cJSON_CreateString(op));
}

static void add_host_work(const tr_network_run *run, cJSON *row) {
    cJSON *ops = cJSON_AddArrayToObject(row, "host_ops");
    uint64_t rescaled = 0;
    for (uint32_t node = 0; node < tr_graph_node_count(graph_of(run)); node++) {
        const char *op = tr_graph_node(graph_of(run), node)->op;
        rescaled += tr_device_network_host_rescales(&run->network, node);
        if (!run->network.on_device[node]) cli_network_list_op(ops, op);
    }
    tr_json_add_count(row, "host_rescales", rescaled);
}

static void add_cost(const tr_network_run *run, uint64_t macs, cJSON *row) {
    const tr_target *target = &run->device->target;
    const tr_network_cost *cost = &run->cost;
    const double seconds = tr_trial_seconds(&run->trial);
    if (!target->host_timed) tr_json_add_count(row, "cycles", cost->cycles);
    cJSON_AddNumberToObject(row, "seconds", seconds);
    if (macs && seconds > 0) cJSON_AddNumberToObject(row, "gops", 2e-9 * (double)macs / seconds);
    if (!target->host_timed && cost->cycles)
        cJSON_AddNumberToObject(row, "lanes",
                                cli_lanes(target, cli_network_useful_macs(run), cost->cycles));
    tr_json_add_count(row, "launches", cost->launches);
    cJSON_AddNumberToObject(row, "host_seconds", cost->host_seconds);
    const tr_link_cost link = {cost->link_bytes, cost->link_seconds,
                               run->runner.device.port.emulated_link_rate > 0};
    cli_add_link_cost(row, &link);
    /* Where the host times an inference, `seconds` already has all of it. */
    cJSON_AddNumberToObject(row, "total_seconds",
                            seconds + (target->host_timed ? 0 : link.seconds + cost->host_seconds));
}

cJSON *cli_network_row(const tr_network_run *run) {
    const tr_target *target = &run->device->target;
    const uint64_t macs = tr_resolved_model_macs(run->reference->model);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "network", graph_of(run)->name);
    cJSON_AddStringToObject(row, "device", target->board);
    cli_network_add_outcome(&run->trial, row);
    tr_json_add_count(row, "macs", macs);
    tr_json_add_count(row, "inputs", run->reference->inputs->count);
    if (!run->trial.error_number) {
        add_cost(run, macs, row);
    } else {
        if (!target->host_timed) cJSON_AddNullToObject(row, "cycles");
        cJSON_AddNullToObject(row, "seconds");
    }
    if (run->is_built) add_host_work(run, row);
    cli_network_add_target(target, row);
    cJSON_AddStringToObject(row, "uri", run->device->spec.uri);
    return row;
}
