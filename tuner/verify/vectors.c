/* The stage that runs the conformance vectors, whose results came from upstream's simulator. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "driver/stimulus/compare.h"
#include "isa/hw_file.h"
#include "tuner/verify/check.h"

static bool is_case(const char *folder) {
    tr_path json;
    return !tr_path_format(&json, NULL, "%s/case.json", folder) && tr_path_exists(json.text);
}

/* Slices count from 1. A folder that is a case itself is its own only slice. */
static bool find_slice(const char *folder, uint32_t slice, tr_path *found) {
    if (is_case(folder)) return slice == 1 && !tr_path_format(found, NULL, "%s", folder);
    return !tr_path_format(found, NULL, "%s/" TR_SLICE_FOLDER "%u", folder, slice) &&
           is_case(found->text);
}

/* Counts the case folders, in the order of their names, and gives the one with this number. */
static tr_status find(const char *folder, uint32_t number, uint32_t *count, tr_path *found,
                      tr_error *err) {
    struct dirent **entries;
    const int total = scandir(folder, &entries, NULL, alphasort);
    if (total < 0)
        return TR_FILE_FAIL(err, TR_ERR_INPUT, "read the conformance vectors in", folder);
    *count = 0;
    for (int i = 0; i < total; i++) {
        const char *name = entries[i]->d_name;
        tr_path path, slice;
        if (*name != '.' && !tr_path_format(&path, NULL, "%s/%s", folder, name) &&
            find_slice(path.text, 1, &slice) && (*count)++ == number)
            *found = path;
        free(entries[i]);
    }
    free(entries);
    return *count > number ? TR_OK : TR_FAIL(err, TR_ERR_INPUT, "%s holds no case folders", folder);
}

static tr_status plan(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    tr_path first;
    return find(setting->vectors, 0, count, &first, err);
}

static tr_status recode_uops(const tr_case *from, const tr_insn *load, tr_case *to, tr_error *err) {
    for (uint32_t y = 0; y < load->y_size; y++)
        for (uint32_t x = 0; x < load->x_size; x++) {
            const uint64_t at =
                tr_insn_row_address(&from->isa.hw, load, y) + (uint64_t)x * TR_UOP_BYTES;
            const tr_uop uop = tr_uop_decode(&from->isa, TR_ITEMS(from->before, uint8_t) + at);
            TR_TRY(tr_uop_encode(&to->isa, &uop, TR_ITEMS(to->before, uint8_t) + at, err));
            TR_TRY(tr_uop_encode(&to->isa, &uop, TR_ITEMS(to->after, uint8_t) + at, err));
        }
    return TR_OK;
}

/* The widths of the fields follow the depths of the buffers. `to` starts as a copy of `from`. */
static tr_status recode(const tr_case *from, tr_case *to, tr_error *err) {
    for (size_t at = 0; at < from->insns.size; at += TR_INSN_BYTES) {
        tr_insn insn;
        tr_insn_decode(&from->isa, TR_ITEMS(from->insns, uint8_t) + at, &insn);
        TR_TRY(tr_insn_encode(&to->isa, &insn, TR_ITEMS(to->insns, uint8_t) + at, err));
        if (insn.opcode == TR_OP_LOAD && insn.memory_type == TR_MEM_UOP)
            TR_TRY(recode_uops(from, &insn, to, err));
    }
    return TR_OK;
}

static tr_status adapt(const tr_check *check, const tr_case *read, tr_case *adapted,
                       tr_error *err) {
    const tr_hw *own = &read->isa.hw, *hw = &check->setting->spec.hw;
    if (own->log_batch != hw->log_batch || own->log_block != hw->log_block)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "it is for a %ux%ux%u core", tr_hw_batch(own),
                       tr_hw_block(own), tr_hw_block(own));
    tr_isa_init(&adapted->isa, hw);
    adapted->has_after = true;
    TR_TRY(tr_buffer_add(&adapted->insns, read->insns.data, read->insns.size, err));
    TR_TRY(tr_buffer_add(&adapted->before, tr_buffer_text(&read->before), read->before.size, err));
    TR_TRY(tr_buffer_add(&adapted->after, tr_buffer_text(&read->after), read->after.size, err));
    const tr_stream stream = tr_case_stream(adapted);
    const tr_check_mode mode = check->setting->spec.portable ? TR_CHECK_PORTABLE : TR_CHECK_PLAIN;
    tr_stream_stats stats;
    const bool same = strcmp(tr_hw_geometry(own).text, tr_hw_geometry(hw).text) == 0;
    if ((same || !recode(read, adapted, err)) && !tr_stream_check(&stream, mode, &stats, err))
        return TR_OK;
    tr_error_locate(err, TR_ERR_ILLEGAL, "it does not suit this core");
    return TR_ERR_ILLEGAL;
}

static tr_status read_vector(const tr_check *check, const char *folder, tr_case *read,
                             tr_error *err) {
    const tr_hw defaults = tr_hw_default();
    TR_TRY(tr_case_read(folder, &defaults, read, err));
    const tr_stream stream = tr_case_stream(read);
    tr_stream_stats stats;
    tr_error why;
    if (tr_stream_check_runnable(&stream, TR_CHECK_PLAIN, &stats, &why))
        return TR_FAIL(err, TR_ERR_INPUT, "%s: %s", folder, why.text);
    if (read->has_after) return TR_OK;
    if (check->driver == &tr_port_sim)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "it has no dram_after.bin");
    return tr_case_simulate(read, err);
}

static tr_status run_slice(tr_check *check, const char *folder, tr_error *err) {
    tr_case read = {0}, adapted = {0};
    tr_status status = read_vector(check, folder, &read, err);
    if (!status) status = adapt(check, &read, &adapted, err);
    if (!status) status = tr_check_case(check, &adapted, 0, err);
    tr_case_free(&read);
    tr_case_free(&adapted);
    return status;
}

static tr_status run(tr_check *check, tr_error *err) {
    tr_path folder, slice;
    uint32_t count;
    TR_TRY(find(check->setting->vectors, check->index, &count, &folder, err));
    tr_check_name(check, "%s", strrchr(folder.text, '/') + 1);
    for (uint32_t number = 1; find_slice(folder.text, number, &slice); number++)
        TR_TRY(run_slice(check, slice.text, err));
    return TR_OK;
}

const tr_verify_stage tr_stage_vectors = {"vectors", "vectors", false, plan, run};
