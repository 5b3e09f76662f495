/* Turns RTL and a hardware config into a shared library, once. */
#pragma once

#include "base/file.h"
#include "sim/verilator/sources.h"

typedef struct {
    const char *kind;               /* Starts the library's name. */
    const char *description;        /* For messages. */
    const char *users_path;         /* What to blame for an error; NULL if all is built in. */
    const char *top;                /* The module. */
    const char *shim, *shim_header; /* Files of this folder, which give it a C interface. */
    const char *coverage_shim;      /* Another of them, or NULL. */
    tr_rtl_sources sources;         /* Verilator is given those named *.sv and *.v. */
    tr_buffer arguments;            /* More for Verilator, each ended by a NUL. */
    tr_buffer probes; /* The text of tr_probes.sv, or empty. It is left out if it does not fit. */
} tr_design;

/** Gives the library's path, building it if the cache has none for these sources, arguments and
 * this version of Verilator. */
tr_status tr_verilate_design(const tr_design *design, const tr_notes *notes, tr_path *library,
                             tr_error *err);
/** Loads such a library and finds its table of functions. It is never unloaded, as Verilator's
 * runtime leaves thread-local objects behind. */
tr_status tr_verilated_load(const char *library, const char *symbol, const void **functions,
                            tr_error *err);
void tr_design_free(tr_design *design);

typedef struct {
    tr_hw hw;
    const char *rtl_folder; /* NULL: the built-in RTL. */
    bool traced;            /* Can write waveforms, and is slower. */
    bool covered;           /* Counts line and toggle coverage, has no probes, and is far slower. */
} tr_model_recipe;

/** The same for the core alone. */
tr_status tr_verilate(const tr_model_recipe *recipe, const tr_notes *notes, tr_path *library,
                      tr_error *err);
/** The first line of `verilator --version`, or how to install it. */
tr_status tr_verilator_version(tr_buffer *version, tr_error *err);
