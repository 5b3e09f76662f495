/* Turns a MODEL argument into a graph and its layers. */
#pragma once

#include "driver/graph/graph.h"

#define TR_NOT_A_LAYER UINT32_MAX

/** Start from {0}; call tr_resolved_model_free whatever happens. */
typedef struct {
    tr_graph graph;  /* As in the file. The reference computes this one. */
    tr_graph folded; /* What devices run. */
    /* Of tr_workload: the distinct layers that a device may take, each under its first name and
     * with its count as `repeat`. */
    tr_buffer layers;
    uint32_t *layer_of; /* For each folded node, its place in `layers` or TR_NOT_A_LAYER. */
} tr_resolved_model;

/** Whether a WORKLOAD argument stands for a whole network, and whether for a compiled one. */
bool tr_names_model(const char *argument);
bool tr_names_bundle(const char *argument);
tr_status tr_resolve_model(const char *path, tr_resolved_model *model, tr_error *err);
/** The same for a caller that wants its layers. It refuses a model that has none. */
tr_status tr_resolve_model_layers(const char *path, tr_resolved_model *model, tr_error *err);
/** Fills in the rest, for a caller that has made `graph` itself. */
tr_status tr_resolve_graph(tr_resolved_model *model, tr_error *err);
/** The multiply-adds of one inference. */
uint64_t tr_resolved_model_macs(const tr_resolved_model *model);
void tr_resolved_model_free(tr_resolved_model *model);
