#include "driver/workload/topology.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *op, *column, *key; /* Without an op, it is in both kinds. */
} columns[] = {{NULL, "layer name", "name"},
               {NULL, "layer", "name"},
               {"conv2d", "ifmap height", "height"},
               {"conv2d", "ifmap width", "width"},
               {"conv2d", "filter height", "kernel_h"},
               {"conv2d", "filter width", "kernel_w"},
               {"conv2d", "channels", "in_channels"},
               {"conv2d", "num filter", "out_channels"},
               {"conv2d", "num filters", "out_channels"},
               {"conv2d", "strides", "stride"},
               {"dense", "m", "batch"},
               {"dense", "n", "out_channels"},
               {"dense", "k", "in_channels"}};

static bool has_column(const tr_csv_row *header, const char *name) {
    for (size_t i = 0; i < header->count; i++)
        if (tr_text_same_name(header->cells[i], name)) return true;
    return false;
}

const char *tr_topology_op(const tr_csv_row *header) {
    if (has_column(header, "op") || has_column(header, "task")) return NULL;
    if (has_column(header, "ifmap height") || has_column(header, "ifmap width")) return "conv2d";
    return has_column(header, "m") && has_column(header, "n") && has_column(header, "k") ? "dense"
                                                                                         : NULL;
}

static size_t find_column(const char *op, const char *typed,
                          bool (*matches)(const char *, const char *)) {
    for (size_t i = 0; op && i < TR_COUNT(columns); i++)
        if ((!columns[i].op || strcmp(columns[i].op, op) == 0) && matches(typed, columns[i].column))
            return i;
    return TR_COUNT(columns);
}

const char *tr_topology_key(const char *op, const char *column) {
    const size_t found = find_column(op, column, tr_text_same_name);
    return found < TR_COUNT(columns) ? tr_key_find(columns[found].key) : NULL;
}

const char *tr_topology_suggest(const char *op, const char *typed) {
    const size_t found = find_column(op, typed, tr_text_near_name);
    return found < TR_COUNT(columns) ? columns[found].column : NULL;
}

/* SCALE-Sim takes a layer with "DP" in its name as depthwise, with so many filters for each
 * channel. */
tr_status tr_topology_complete(const char *op, tr_draft *draft, tr_error *err) {
    TR_TRY(tr_draft_set(draft, "op", op, err));
    if (!draft->workload.op->spatial || !strstr(draft->workload.name, "DP")) return TR_OK;
    tr_workload plain;
    TR_TRY(tr_draft_finish(draft, &plain, err));
    char groups[24], outputs[24];
    snprintf(groups, sizeof groups, "%" PRIu32, plain.in_channels);
    snprintf(outputs, sizeof outputs, "%" PRIu64, (uint64_t)plain.in_channels * plain.out_channels);
    tr_draft_forget(draft, "out_channels");
    TR_TRY(tr_draft_set(draft, "out_channels", outputs, err));
    return tr_draft_set(draft, "groups", groups, err);
}
