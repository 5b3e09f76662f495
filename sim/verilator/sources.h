/* The RTL that a model is made from: the built-in copy of hw/, or a user's. */
#pragma once

#include "base/buffer.h"
#include "isa/hw.h"

typedef struct {
    char name[256];
    tr_buffer text;
} tr_rtl_file;

/** Start from {0}. */
typedef struct {
    tr_buffer files; /* Of tr_rtl_file: packages first, then by name. */
    uint64_t digest;
} tr_rtl_sources;

/** `folder` is a copy of hw/ or of hw/core/; NULL for the built-in RTL. Call tr_rtl_sources_free
 * whatever it returns. */
tr_status tr_rtl_sources_read(const char *folder, tr_rtl_sources *sources, tr_error *err);
void tr_rtl_sources_free(tr_rtl_sources *sources);
/** Whether a file of this name in a user's folder is read as RTL. */
bool tr_rtl_is_source(const char *name);

#define TR_PROBES_FILE "tr_probes.sv"
#define TR_PORT_PROBES_FILE "tr_port_probes.sv"
/** One of those files from `folder`, if that is a copy of hw/ that has it, or else the built-in
 * one. The probes are no part of the sources or of their digest. */
tr_status tr_rtl_probes_read(const char *folder, const char *name, tr_buffer *text, tr_error *err);

/* The steps of tr_rtl_sources_read, for other sets of files. */
#define TR_CONFIG_PACKAGE "tr_config_pkg.sv" /* Comes before all other packages. */
/** `folder` is in the source tree, and ends in a slash. */
tr_status tr_rtl_sources_add_built_in(tr_rtl_sources *sources, const char *folder, tr_error *err);
tr_status tr_rtl_sources_add_folder(tr_rtl_sources *sources, const char *folder, tr_error *err);
/** Sorts the files and sets the digest. */
void tr_rtl_sources_seal(tr_rtl_sources *sources);

typedef struct {
    const char *name;
    uint32_t value;
    bool is_optional; /* A core without the feature may leave the parameter out. */
} tr_rtl_parameter;

enum { TR_RTL_PARAMETER_COUNT = 17 };

/** The parameters of tr_core for a hardware config. */
void tr_rtl_parameters(const tr_hw *hw, tr_rtl_parameter parameters[TR_RTL_PARAMETER_COUNT]);
/** Whether it is an optional one that the sources lack. */
bool tr_rtl_leaves_out(const tr_rtl_sources *sources, const tr_rtl_parameter *parameter);
/** Turns off the features whose parameters the sources leave out. */
void tr_rtl_restrict(const tr_rtl_sources *sources, tr_hw *hw);
