/* A network's run on one device as text: a row for each layer, a total, and what the host did. */
#pragma once

#include "cli/layer/side_by_side.h"
#include "tuner/run_network.h"

/** In all of these, `layers` and `total` are the rows of network_rows.h. */
void cli_network_print_layers(const tr_network_run *run, const cJSON *layers, const cJSON *total);
/** Gives the run's layers a column in a table for several devices. */
void cli_network_add_times(cli_side_by_side *table, const cli_setup *setup,
                           const tr_network_run *run, const cJSON *layers);
/** Prints the lines that follow the table. */
void cli_network_print_outcome(const tr_network_run *run, const char *title, const cJSON *layers,
                               const cJSON *total);
/** Prints the line that says what the host computes. */
void cli_network_print_host_work(const cJSON *total);
