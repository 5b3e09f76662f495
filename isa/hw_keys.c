/* A hardware config as keys and values. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/known_names.h"
#include "base/text.h"
#include "isa/hw_file.h"
#include "isa/hw_forks.h"
#include "isa/hw_name_text.h"
#include "isa/insn.h"

static const struct key {
    const char *name;
    size_t offset;
    uint32_t low, high;
    bool upstream, power_of_two;
} keys[] = {
    {"LOG_BATCH", offsetof(tr_hw, log_batch), 0, 8, true, false},
    {"LOG_BLOCK", offsetof(tr_hw, log_block), 0, 8, true, false},
    {"LOG_UOP_BUFF_SIZE", offsetof(tr_hw, log_uop_bytes), 0, 30, true, false},
    {"LOG_INP_BUFF_SIZE", offsetof(tr_hw, log_inp_bytes), 0, 30, true, false},
    {"LOG_WGT_BUFF_SIZE", offsetof(tr_hw, log_wgt_bytes), 0, 30, true, false},
    {"LOG_ACC_BUFF_SIZE", offsetof(tr_hw, log_acc_bytes), 0, 30, true, false},
    {"CLOCK_MHZ", offsetof(tr_hw, clock_mhz), 1, 10000, false, false},
    {"LOG_BUS_WIDTH", offsetof(tr_hw, log_bus_bits), 5, 7, false, false},
    {"LOG_MEMORY_SIZE", offsetof(tr_hw, log_memory_bytes), 14, 32, false, false},
    {"READ_LATENCY", offsetof(tr_hw, read_latency), 1, 4096, false, false},
    {"ALU_LANES", offsetof(tr_hw, alu_lanes), 0, 65536, false, true},
    {"MUL", offsetof(tr_hw, mul), 0, 1, false, false},
    {"EXTENSIONS", offsetof(tr_hw, extensions), 0, 1, false, false},
    {"QUEUE_DEPTH", offsetof(tr_hw, queue_depth), 1, 4096, false, true},
    {"OUTSTANDING_READS", offsetof(tr_hw, outstanding_reads), 1, 128, false, false},
    {"TOKEN_BITS", offsetof(tr_hw, token_bits), 8, 24, false, false},
    {"STALL_COUNTERS", offsetof(tr_hw, stall_counters), 0, 1, false, false},
    {"BEAT_CYCLES", offsetof(tr_hw, beat_cycles), 0, 64, false, false},
    {"BURST_CYCLES", offsetof(tr_hw, burst_cycles), 0, 4096, false, false},
    {"REFRESH_PERIOD", offsetof(tr_hw, refresh_period), 0, 1 << 20, false, false},
    {"REFRESH_CYCLES", offsetof(tr_hw, refresh_cycles), 0, 4096, false, false},
    {"RESCALE", offsetof(tr_hw, rescale), 0, 1, false, false},
    {"RESCALE_LANES", offsetof(tr_hw, rescale_lanes), 0, 256, false, true},
    {"ALU_SCALE", offsetof(tr_hw, alu_scale), 0, 1, false, false},
};

/* The instruction set is defined for these widths only. */
static const struct {
    const char *name;
    uint32_t value;
} widths[] = {{"LOG_INP_WIDTH", 3}, {"LOG_WGT_WIDTH", 3}, {"LOG_ACC_WIDTH", 5}};

static const char hardware_version[] = "0.0.2";

static uint32_t get_key(const tr_hw *hw, const struct key *key) {
    uint32_t value;
    memcpy(&value, (const char *)hw + key->offset, sizeof value);
    return value;
}

const char *tr_hw_key(uint32_t number) {
    return number < TR_COUNT(keys) ? keys[number].name : NULL;
}

uint32_t tr_hw_get(const tr_hw *hw, uint32_t key) {
    return get_key(hw, &keys[key]);
}

static tr_status set_key(tr_hw *hw, const struct key *key, const char *text, tr_error *err) {
    int64_t number;
    TR_TRY(tr_text_integer(text, key->name, key->low, key->high, &number, err));
    const uint32_t value = (uint32_t)number;
    if (key->power_of_two && (value & (value - 1)))
        return TR_FAIL(err, TR_ERR_INPUT, "%s must be a power of two, not %u", key->name, value);
    memcpy((char *)hw + key->offset, &value, sizeof value);
    return TR_OK;
}

static tr_status unknown_key(const char *name, tr_error *err) {
    tr_known_names known = {.typed = name};
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        tr_known_add_unlisted(&known, keys[i].name);
    if (*known.nearest) return tr_known_refuse(&known, "key", err);
    return TR_FAIL(
        err, TR_ERR_INPUT,
        "unknown key \"%.60s\" in a hardware config; remove it if it does not change the machine",
        name);
}

tr_status tr_hw_set(tr_hw *hw, const char *key, const char *value, tr_error *err) {
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        if (tr_text_same_name(key, keys[i].name)) return set_key(hw, &keys[i], value, err);
    for (size_t i = 0; i < TR_COUNT(widths); i++) {
        if (!tr_text_same_name(key, widths[i].name)) continue;
        int64_t number;
        TR_TRY(tr_text_integer(value, key, INT32_MIN, INT32_MAX, &number, err));
        if (number == widths[i].value) return TR_OK;
        return TR_FAIL(err, TR_ERR_INPUT, "%s is %s, but must be %u: data is int8 and sums int32",
                       key, value, widths[i].value);
    }
    if (tr_text_same_name(key, "HW_VER")) {
        if (strcmp(value, hardware_version) == 0) return TR_OK;
        return TR_FAIL(err, TR_ERR_INPUT,
                       "HW_VER is %.20s, but only the instruction set of %s is "
                       "supported",
                       value, hardware_version);
    }
    if (tr_hw_is_name_key(key)) return tr_hw_check_name(value, err);
    if (!tr_text_same_name(key, "TARGET")) return unknown_key(key, err);
    if (tr_text_same_name(value, "ultra96") || tr_text_same_name(value, "zcu104")) {
        hw->clock_mhz = 333; /* VTA builds both like this. */
        hw->log_bus_bits = 7;
    }
    return TR_OK;
}

tr_status tr_hw_validate(tr_hw *hw, tr_error *err) {
    const struct {
        const char *key;
        uint32_t log_bytes;
    } buffers[] = {[TR_MEM_UOP] = {"LOG_UOP_BUFF_SIZE", hw->log_uop_bytes},
                   [TR_MEM_WGT] = {"LOG_WGT_BUFF_SIZE", hw->log_wgt_bytes},
                   [TR_MEM_INP] = {"LOG_INP_BUFF_SIZE", hw->log_inp_bytes},
                   [TR_MEM_ACC] = {"LOG_ACC_BUFF_SIZE", hw->log_acc_bytes}};
    for (tr_memory memory = 0; memory < TR_COUNT(buffers); memory++)
        if (buffers[memory].log_bytes < tr_hw_log_element_bytes(hw, memory))
            return TR_FAIL(err, TR_ERR_INPUT, "%s is %u, too small for one element of %u bytes",
                           buffers[memory].key, buffers[memory].log_bytes,
                           tr_hw_element_bytes(hw, memory));
    if (hw->beat_cycles == 0 && (hw->burst_cycles || hw->refresh_period || hw->refresh_cycles))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "BURST_CYCLES, REFRESH_PERIOD and REFRESH_CYCLES describe a memory that "
                       "reads and writes share; set BEAT_CYCLES too");
    if (hw->refresh_period < 2 * hw->refresh_cycles)
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "REFRESH_PERIOD is %u, but must be at least twice REFRESH_CYCLES, which is %u",
            hw->refresh_period, hw->refresh_cycles);
    if (hw->alu_lanes >= tr_hw_lanes(hw)) hw->alu_lanes = 0;
    return tr_isa_check_fit(hw, err);
}

/* TARGET only sets defaults, so it is applied first. The keys of forks are compared with ours, so
 * they are applied last. */
typedef enum { TARGET_PASS, OUR_PASS, FORK_PASS, PASS_COUNT } pass;

static pass pass_of(const cJSON *member, bool takes_forks) {
    if (tr_text_same_name(member->string, "TARGET")) return TARGET_PASS;
    return takes_forks && tr_hw_is_fork_key(member) ? FORK_PASS : OUR_PASS;
}

static tr_status apply_member(tr_hw *hw, const cJSON *object, const cJSON *member, pass now,
                              tr_error *err) {
    if (now == FORK_PASS) return tr_hw_apply_fork_key(hw, object, member, err);
    if (tr_json_is_repeated(object, member))
        return TR_FAIL(err, TR_ERR_INPUT, "%.60s is given twice", member->string);
    if (tr_hw_is_name_key(member->string) && (cJSON_IsArray(member) || cJSON_IsObject(member)))
        return TR_FAIL(err, TR_ERR_INPUT, "name must be text");
    tr_buffer text = {0};
    tr_json_scalar_text(&text, member);
    const tr_status status = tr_hw_set(hw, member->string, tr_buffer_text(&text), err);
    tr_buffer_free(&text);
    return status;
}

static tr_status apply(tr_hw *hw, const tr_json_file *file, const cJSON *object, bool takes_forks,
                       tr_error *err) {
    if (!object || !cJSON_IsObject(object))
        return tr_json_file_locate(
            file, object, TR_FAIL(err, TR_ERR_INPUT, "expected a hardware config, a JSON object"),
            err);
    for (pass now = 0; now < PASS_COUNT; now++)
        for (const cJSON *member = object->child; member; member = member->next)
            if (pass_of(member, takes_forks) == now)
                TR_TRY(tr_json_file_locate(file, member, apply_member(hw, object, member, now, err),
                                           err));
    return tr_json_file_locate(file, object, tr_hw_validate(hw, err), err);
}

tr_status tr_hw_apply(tr_hw *hw, const tr_json_file *file, const cJSON *object, tr_error *err) {
    return apply(hw, file, object, false, err);
}

tr_status tr_hw_apply_config(tr_hw *hw, const tr_json_file *file, const cJSON *object,
                             const tr_notes *notes, tr_error *err) {
    TR_TRY(apply(hw, file, object, true, err));
    tr_hw_note_fork_keys(file->path, object, notes);
    return TR_OK;
}

cJSON *tr_hw_to_json(const tr_hw *hw) {
    const tr_hw usual = tr_hw_default();
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "TARGET", "sim");
    cJSON_AddStringToObject(object, "HW_VER", hardware_version);
    for (size_t i = 0; i < TR_COUNT(widths); i++)
        tr_json_add_count(object, widths[i].name, widths[i].value);
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        if (keys[i].upstream || get_key(hw, &keys[i]) != get_key(&usual, &keys[i]))
            tr_json_add_count(object, keys[i].name, get_key(hw, &keys[i]));
    return object;
}

/* Only the keys that differ from the default machine's count, so a new key changes no old hash. */
static uint64_t hash_keys(const tr_hw *hw) {
    const tr_hw usual = tr_hw_default();
    uint64_t hash = TR_HASH_START;
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        if (get_key(hw, &keys[i]) != get_key(&usual, &keys[i]))
            hash = tr_hash_number(tr_hash_text(hash, keys[i].name), get_key(hw, &keys[i]));
    return hash;
}

uint64_t tr_hw_fingerprint(const tr_hw *hw) {
    const tr_hw usual = tr_hw_default();
    tr_hw counted = *hw;
    counted.rescale = usual.rescale;
    counted.alu_scale = usual.alu_scale;
    return hash_keys(&counted);
}

bool tr_hw_equal(const tr_hw *a, const tr_hw *b) {
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        if (get_key(a, &keys[i]) != get_key(b, &keys[i])) return false;
    return true;
}

uint64_t tr_hw_extend_fingerprint(const tr_hw *hw, uint64_t fingerprint) {
    const uint64_t whole = hash_keys(hw);
    return whole == tr_hw_fingerprint(hw) ? fingerprint : tr_hash_number(fingerprint, whole);
}

tr_hw_name tr_hw_geometry(const tr_hw *hw) {
    tr_hw_name name;
    snprintf(name.text, sizeof name.text, "%ux%u_i8w8a32_%u_%u_%u_%u", tr_hw_batch(hw),
             tr_hw_block(hw), hw->log_uop_bytes, hw->log_inp_bytes, hw->log_wgt_bytes,
             hw->log_acc_bytes);
    return name;
}

bool tr_hw_set_blocks(tr_hw *hw, uint32_t batch, uint32_t block) {
    if (__builtin_popcount(batch) != 1 || __builtin_popcount(block) != 1) return false;
    hw->log_batch = (uint32_t)__builtin_ctz(batch);
    hw->log_block = (uint32_t)__builtin_ctz(block);
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        if (get_key(hw, &keys[i]) > keys[i].high) return false;
    return true;
}

bool tr_hw_read_geometry(const char *model, tr_hw *hw) {
    for (const char *at = model; (at = strchr(at, '_')); at++) {
        tr_hw read = *hw;
        uint32_t batch, block;
        /* Some forks give the block twice, as in "1x16x16". */
        const int found = sscanf(at, "_%3ux%3u%*[x0-9_]i8w8a32_%2u_%2u_%2u_%2u", &batch, &block,
                                 &read.log_uop_bytes, &read.log_inp_bytes, &read.log_wgt_bytes,
                                 &read.log_acc_bytes);
        if (found != 6 || !tr_hw_set_blocks(&read, batch, block)) continue;
        *hw = read;
        return true;
    }
    return false;
}
