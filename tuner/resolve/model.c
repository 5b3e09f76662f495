#include "tuner/resolve/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "driver/graph/model.h"
#include "driver/runtime/bundle.h"
#include "driver/workload/keys/keys.h"

/* A pipe can be read only once, so it is left to the readers of tables and logs. */
static bool may_name_network(const char *argument) {
    return tr_path_exists(argument) ? tr_path_is_file(argument) : strchr(argument, '=') == NULL;
}

bool tr_names_bundle(const char *argument) {
    return may_name_network(argument) && tr_is_bundle_file(argument);
}

bool tr_names_model(const char *argument) {
    return may_name_network(argument) &&
           (tr_is_bundle_file(argument) || tr_is_model_file(argument));
}

tr_status tr_resolve_model(const char *path, tr_resolved_model *model, tr_error *err) {
    if (tr_is_bundle_file(path))
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "%s is a bundle, which can only be run by itself; give the model that it was made from",
            path);
    TR_TRY(tr_model_read(path, &model->graph, err));
    TR_TRY_AT(tr_resolve_graph(model, err), err, "%s", path);
    return TR_OK;
}

tr_status tr_resolve_model_layers(const char *path, tr_resolved_model *model, tr_error *err) {
    TR_TRY(tr_resolve_model(path, model, err));
    if (model->layers.size) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s has no layer to list or tune; it can only be run", path);
}

static tr_status number_layers(tr_resolved_model *model, tr_map *shapes, tr_error *err) {
    for (uint32_t i = 0; i < tr_graph_node_count(&model->folded); i++) {
        const tr_node *node = tr_graph_node(&model->folded, i);
        model->layer_of[i] = TR_NOT_A_LAYER;
        if (node->kind != TR_NODE_LAYER || node->host_only) continue;
        const tr_workload_text shape = tr_workload_format(&node->workload);
        size_t number;
        TR_TRY(tr_map_number(shapes, shape.text, strlen(shape.text), &number, err));
        const bool is_new = number == TR_LENGTH(model->layers, tr_workload);
        if (is_new)
            TR_TRY(tr_buffer_add(&model->layers, &node->workload, sizeof node->workload, err));
        tr_workload *layer = &TR_ITEMS(model->layers, tr_workload)[number];
        layer->repeat = is_new ? 1 : layer->repeat + 1;
        model->layer_of[i] = (uint32_t)number;
    }
    return TR_OK;
}

tr_status tr_resolve_graph(tr_resolved_model *model, tr_error *err) {
    TR_TRY(tr_graph_fold(&model->graph, &model->folded, err));
    model->layer_of = calloc(tr_graph_node_count(&model->folded) + 1, sizeof *model->layer_of);
    if (!model->layer_of) return TR_NO_MEMORY(err);
    tr_map shapes = {0};
    const tr_status status = number_layers(model, &shapes, err);
    tr_map_free(&shapes);
    return status;
}

uint64_t tr_resolved_model_macs(const tr_resolved_model *model) {
    uint64_t macs = 0;
    for (uint32_t node = 0; node < tr_graph_node_count(&model->folded); node++)
        macs += tr_node_macs(&model->folded, node);
    return macs;
}

void tr_resolved_model_free(tr_resolved_model *model) {
    tr_graph_free(&model->folded);
    tr_graph_free(&model->graph);
    tr_buffer_free(&model->layers);
    free(model->layer_of);
    *model = (tr_resolved_model){0};
}
