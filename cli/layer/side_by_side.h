/* The table for several devices or machines: a row for each layer, with its time and its share on
 * each of them, and totals. */
#pragma once

#include "cli/common/setup.h"
#include "cli/common/table.h"

/** What one layer took on one device. */
typedef struct {
    const char *name;
    uint32_t repeat;
    uint64_t macs;
    double seconds;
    const char *no_time; /* Why there is none, such as "failed"; else NULL. It must be a literal. */
    bool is_untuned;
    tr_link_cost link;
} cli_layer_time;

/** The `no_time` of a layer that is left to the host. */
#define CLI_ON_HOST "host"

/** Start from {0}. */
typedef struct {
    tr_buffer layers, cells; /* A cell for each layer and device. */
    /* A network's table ends at the sum of its layers, since the times of whole inferences follow.
     */
    bool is_network;
} cli_side_by_side;

/** Whether the arguments ask for it. */
bool cli_side_by_side_wanted(const cli_args *args);
/** Has the workload's name, repeat count and multiply-adds. */
cli_layer_time cli_time_of_workload(const tr_workload *workload);
cli_layer_time cli_time_of_run(const tr_choice *choice, const tr_trial *trial);
/** Cells may come in any order. */
void cli_side_by_side_add(cli_side_by_side *table, const cli_setup *setup, size_t layer,
                          size_t device, const cli_layer_time *time);
/** Counts the devices that have a cell. The others get no column. */
size_t cli_side_by_side_devices(const cli_side_by_side *table, const cli_setup *setup);
/** Prints and frees it. */
void cli_side_by_side_finish(cli_side_by_side *table, const cli_setup *setup);
void cli_side_by_side_free(cli_side_by_side *table);
