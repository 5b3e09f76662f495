/* Turns RTL and a hardware config into a shared library, once. */
#pragma once

#include "base/file.h"
#include "isa/hw.h"

typedef struct {
    tr_hw hw;
    const char *rtl_folder; /* NULL: the built-in RTL. */
    bool traced;            /* Can write waveforms, and is slower. */
} tr_model_recipe;

/** Gives the library's path, building it if the cache has none for these sources, parameters, flags
 * and this version of Verilator. */
tr_status tr_verilate(const tr_model_recipe *recipe, const tr_notes *notes, tr_path *library,
                      tr_error *err);
/** The first line of `verilator --version`, or how to install it. */
tr_status tr_verilator_version(tr_buffer *version, tr_error *err);
