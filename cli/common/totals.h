/* The totals under a table of layers, and each row's share. JSON and CSV get neither: their rows
 * are printed as they come, and programs take each one for a layer. */
#pragma once

#include "cli/common/table.h"

enum { CLI_MAX_TOTALLED = 6 };

/** The members are columns' keys. Each list ends at its first NULL. */
typedef struct {
    const char *name;                     /* It says "total" in a row of totals. */
    const char *measure;                  /* What is summed and shared out. */
    const char *groups[CLI_MAX_TOTALLED]; /* Rows that differ in these have separate totals. */
    const char *sums[CLI_MAX_TOTALLED];   /* Further keys to sum. */
    const char *rates[CLI_MAX_TOTALLED];  /* Keys to average, with the measure as their weight. */
    void (*complete)(cJSON *total);       /* Adds what follows from a total's sums. May be NULL. */
} cli_totals;

/** The column of the shares. */
#define CLI_SHARE_COLUMN \
    { "share", "share", CELL_SHARE }

/** Call it after the last row. A row counts as often as its "repeat" says. A group of just one
 * layer gets no total, and a group in which a row lacks the measure is marked as incomplete. */
void cli_report_add_totals(cli_report *report, const cli_totals *totals);
