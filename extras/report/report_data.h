/* What the inputs of a report hold. Its strings are interned, so equal ones are one pointer, and
 * none is NULL. A number that is not known is NAN. */
#pragma once

#include "base/json.h"
#include "base/map.h"
#include "sim/timing/causes.h"

/** What the memory can move, and the bound of one result on it. */
typedef struct {
    double bytes_per_cycle; /* Of one port. */
    bool shared;            /* Reads and writes have that port together. */
    double least_cycles;    /* 0: not known, and the two above are those of an ideal bus. */
    tr_limit bound_by;
} tr_bound;

/** The timing model's breakdown of a result's cycles and traffic. */
typedef struct {
    double cycles; /* 0: there is none. */
    double by_cause[TR_CAUSE_COUNT];
    double useful_macs, read_bytes, written_bytes;
    double multipliers, bus_bytes, hertz;
    tr_bound bound;
} tr_breakdown;

/** One layer or network on one device. */
typedef struct {
    const char *name, *shape, *device, *fingerprint, *knobs, *error, *run_config, *path;
    const char *hardware;       /* Its name. Once named, different machines have different ones. */
    const char *shown_hardware; /* The same, or "" if the device says enough. */
    const char *hw_option, *model; /* What a row or a record says of hardware that has no name. */
    double seconds, cycles, gops, change;
    double repeat; /* How often its table runs the layer. */
    bool failed, slower, predicted, simulated, portable, tuned, foreign, is_network, is_unnamed;
    size_t row, column;  /* In the table of layers. */
    const char *variant; /* Its run config, if another result differs only in that; else "". */
    tr_breakdown breakdown;
    const char *unexplained; /* Why it has no breakdown or no timeline; NULL if it needs none. */
} tr_report_result;

/** One machine, in one mode. */
typedef struct {
    const char *device, *hardware, *shown_hardware;
    const char *path;             /* Only if it repeats the layers of an earlier file. */
    const char *title;            /* Unique. */
    const char *heading, *detail; /* The title in two lines. */
    uint32_t colour;
    bool portable, tuned, predicted, simulated;
} tr_report_column;

typedef struct {
    double timestamp, seconds; /* NAN seconds: it failed. */
    size_t order;
} tr_logged_trial;

/** The trials of one workload on one target with one build. */
typedef struct {
    tr_report_result best;
    tr_buffer trials;     /* Of tr_logged_trial. */
    size_t failed, setup; /* Curves with the same setup differ only in the build. */
    size_t any_rtl;       /* The number that its setup has if the RTL is left out. */
    const char *rtl;
    double latest, macs;
    uint64_t best_of; /* As in a record. */
    bool stale;       /* A later build has trials too. */
} tr_curve;

typedef struct {
    const char *example;
    size_t curve; /* The first that had it. */
    uint64_t error_number;
    size_t count;
} tr_failure_cause;

typedef struct {
    const char *path, *kind;
    size_t count, skipped;
} tr_report_input;

typedef enum {
    TR_STUDY_VECTOR_ADD,
    TR_STUDY_KNOBS,
    TR_STUDY_HARDWARE,
    TR_STUDY_SEARCH_CURVES,
    TR_STUDY_SEARCHES,
    TR_STUDY_MODULES,
    TR_STUDY_COUNT
} tr_study_kind;

typedef struct {
    cJSON *row;
    const char *path;
} tr_study_row;

/** The rows of one network's run on one device. */
typedef struct {
    cJSON *total, *layers;
    size_t result; /* Its index in `unplaced`. */
} tr_report_network;

/** Start from {0}. Each buffer is an array of the type that its name suggests. */
typedef struct {
    tr_buffer inputs, results, columns, curves, timelines, networks, studies[TR_STUDY_COUNT];
    size_t row_count, trial_count, failed_trials;
    tr_buffer unplaced;  /* Results as they were read. */
    cJSON *loose_layers; /* The rows of a file's layers whose network's row is still to come. */
    tr_map causes;       /* Its values are tr_failure_cause. */
    tr_map strings, curve_numbers, setups, seen_trials;
    bool out_of_memory;
} tr_report_data;

/** Returns the one stored copy of the text. Without memory it gives "" and sets `out_of_memory`. */
const char *tr_report_intern(tr_report_data *data, const char *text);
/** The same for a buffer, which it frees. */
const char *tr_report_intern_buffer(tr_report_data *data, tr_buffer *text);
/** Gives each result in `unplaced` a cell in the table of layers. Equal results of different files
 * share one, and the results of one layer share the first repeat count that any of them has. */
tr_status tr_report_place_results(tr_report_data *data, tr_error *err);
/** Whether its breakdown is enough for a point on a roofline. */
bool tr_has_roof(const tr_report_result *result);
const tr_report_column *tr_report_column_at(const tr_report_data *data, size_t column);
void tr_report_data_free(tr_report_data *data);
