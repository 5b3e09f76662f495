#include "sim/verilator/sources.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/hash.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

static tr_rtl_file *add_file(tr_rtl_sources *sources, const char *name) {
    tr_rtl_file *file = tr_buffer_extend(&sources->files, sizeof *file);
    if (file) snprintf(file->name, sizeof file->name, "%s", name);
    return file;
}

tr_status tr_rtl_sources_add_built_in(tr_rtl_sources *sources, const char *folder, tr_error *err) {
    for (const tr_embedded_file *embedded = tr_embedded_files; embedded->path; embedded++) {
        if (strncmp(embedded->path, folder, strlen(folder)) != 0 ||
            tr_path_has_suffix(embedded->path, ".json"))
            continue;
        tr_rtl_file *file = add_file(sources, embedded->path + strlen(folder));
        if (!file) return TR_NO_MEMORY(err);
        TR_TRY(tr_buffer_add(&file->text, embedded->text, embedded->size, err));
    }
    return TR_OK;
}

bool tr_rtl_is_source(const char *name) {
    return tr_path_has_suffix(name, ".sv") || tr_path_has_suffix(name, ".v") ||
           tr_path_has_suffix(name, ".svh") || tr_path_has_suffix(name, ".vh");
}

static tr_status read_entry(const char *folder, const char *name, tr_rtl_sources *sources,
                            tr_error *err) {
    if (*name == '.' || !tr_rtl_is_source(name)) return TR_OK;
    tr_path path;
    TR_TRY(tr_path_format(&path, err, "%s/%s", folder, name));
    tr_rtl_file *file = add_file(sources, name);
    return file ? tr_file_read(path.text, MAX_SOURCE_BYTES, &file->text, err) : TR_NO_MEMORY(err);
}

tr_status tr_rtl_sources_add_folder(tr_rtl_sources *sources, const char *folder, tr_error *err) {
    DIR *listing = opendir(folder);
    if (!listing) return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", folder, strerror(errno));
    tr_status status = TR_OK;
    for (const struct dirent *entry; !status && (entry = readdir(listing));)
        status = read_entry(folder, entry->d_name, sources, err);
    closedir(listing);
    if (!status && sources->files.size == 0)
        return TR_FAIL(err, TR_ERR_INPUT, "%s holds no RTL; it should be a copy of hw/", folder);
    return status;
}

static int precedence(const char *name) {
    return tr_path_has_suffix(name, "_pkg.sv") + (strcmp(name, TR_CONFIG_PACKAGE) == 0);
}

static int compare_files(const void *a, const void *b) {
    const char *x = ((const tr_rtl_file *)a)->name, *y = ((const tr_rtl_file *)b)->name;
    const int packages = precedence(y) - precedence(x);
    return packages ? packages : strcmp(x, y);
}

void tr_rtl_sources_seal(tr_rtl_sources *sources) {
    tr_rtl_file *files = TR_ITEMS(sources->files, tr_rtl_file);
    const size_t count = TR_LENGTH(sources->files, tr_rtl_file);
    qsort(files, count, sizeof *files, compare_files);
    sources->digest = TR_HASH_START;
    for (size_t i = 0; i < count; i++)
        sources->digest = tr_hash_text(tr_hash_text(sources->digest, files[i].name),
                                       tr_buffer_text(&files[i].text));
}

tr_status tr_rtl_sources_read(const char *folder, tr_rtl_sources *sources, tr_error *err) {
    tr_path core;
    TR_TRY(tr_path_format(&core, err, "%s/core/", folder ? folder : "hw"));
    TR_TRY(folder ? tr_rtl_sources_add_folder(
                        sources, tr_path_is_folder(core.text) ? core.text : folder, err)
                  : tr_rtl_sources_add_built_in(sources, core.text, err));
    tr_rtl_sources_seal(sources);
    return TR_OK;
}

tr_status tr_rtl_probes_read(const char *folder, const char *name, tr_buffer *text, tr_error *err) {
    tr_path path;
    TR_TRY(tr_path_format(&path, err, "%s/probes/%s", folder ? folder : "hw", name));
    if (folder && tr_path_exists(path.text))
        return tr_file_read(path.text, MAX_SOURCE_BYTES, text, err);
    TR_TRY(tr_path_format(&path, err, "hw/probes/%s", name));
    const char *built_in = tr_embedded_text(path.text);
    return tr_buffer_add(text, built_in, strlen(built_in), err);
}

void tr_rtl_sources_free(tr_rtl_sources *sources) {
    for (size_t i = 0; i < TR_LENGTH(sources->files, tr_rtl_file); i++)
        tr_buffer_free(&TR_ITEMS(sources->files, tr_rtl_file)[i].text);
    tr_buffer_free(&sources->files);
}

void tr_rtl_parameters(const tr_hw *hw, tr_rtl_parameter parameters[TR_RTL_PARAMETER_COUNT]) {
    const tr_rtl_parameter all[TR_RTL_PARAMETER_COUNT] = {
        {"LogBatch", hw->log_batch, false},
        {"LogBlock", hw->log_block, false},
        {"LogUopBytes", hw->log_uop_bytes, false},
        {"LogInpBytes", hw->log_inp_bytes, false},
        {"LogWgtBytes", hw->log_wgt_bytes, false},
        {"LogAccBytes", hw->log_acc_bytes, false},
        {"LogBusBits", hw->log_bus_bits, false},
        {"AddrWidth", hw->log_memory_bytes, false},
        {"AluLanes", tr_hw_alu_lanes(hw), false},
        {"HasMul", hw->mul, false},
        {"HasAluScale", tr_hw_alu_scales(hw), true},
        {"HasExtensions", hw->extensions, false},
        {"RescaleLanes", tr_hw_rescale_lanes(hw), true},
        {"QueueDepth", hw->queue_depth, false},
        {"OutstandingReads", hw->outstanding_reads, false},
        {"TokenBits", hw->token_bits, false},
        {"HasStallCounters", hw->stall_counters, false}};
    memcpy(parameters, all, sizeof all);
}

static bool mentions(const tr_rtl_sources *sources, const char *name) {
    TR_EACH (const tr_rtl_file, file, sources->files)
        if (strstr(tr_buffer_text(&file->text), name)) return true;
    return false;
}

bool tr_rtl_leaves_out(const tr_rtl_sources *sources, const tr_rtl_parameter *parameter) {
    return parameter->is_optional && !mentions(sources, parameter->name);
}

void tr_rtl_restrict(const tr_rtl_sources *sources, tr_hw *hw) {
    if (!mentions(sources, "RescaleLanes")) hw->rescale = 0;
    if (!mentions(sources, "HasAluScale")) hw->alu_scale = 0;
}
