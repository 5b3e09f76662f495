/* What a design uses of its FPGA and how fast it runs, read from the tools' reports. */
#pragma once

#include "base/json.h"

typedef struct {
    char name[40];
    uint64_t used, available;
} tr_resource;

typedef struct {
    char name[128];
    double achieved_mhz, needed_mhz;
} tr_clock_figure;

/** Start from {0}. */
typedef struct {
    tr_buffer resources; /* Of tr_resource: those in use. */
    tr_buffer clocks;    /* Of tr_clock_figure; empty unless the design was routed. */
} tr_figures;

/** From nextpnr's log, which has them also when the design does not fit. */
void tr_figures_read_resources(tr_figures *figures, const char *log);
/** From nextpnr's --report. */
void tr_figures_read_clocks(tr_figures *figures, const cJSON *report);
/** From Yosys's `stat` of a flat 7-series design. `capacity` has a member for each resource. */
void tr_figures_count_xilinx(tr_figures *figures, const char *statistics, const cJSON *capacity);

/** Each fails with TR_ERR_ILLEGAL, and also if there is nothing to check. */
tr_status tr_figures_check_fit(const tr_figures *figures, tr_error *err);
tr_status tr_figures_check_timing(const tr_figures *figures, tr_error *err);
void tr_figures_free(tr_figures *figures);
