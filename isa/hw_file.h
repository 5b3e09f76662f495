/* Hardware configs as JSON: vta_config.json, the config of a case, and the boards. */
#pragma once

#include "base/json.h"
#include "isa/board_name.h"
#include "isa/hw.h"

/** The board that tr_hw_default describes, apart from the rescale unit. */
#define TR_DEFAULT_BOARD "pynq"

/** Sets one key, such as "LOG_BLOCK". Call tr_hw_validate after the last. */
tr_status tr_hw_set(tr_hw *hw, const char *key, const char *value, tr_error *err);
/** The name of the numeric key with this number; NULL past the last. VTA's six come first. */
const char *tr_hw_key(uint32_t number);
uint32_t tr_hw_get(const tr_hw *hw, uint32_t key);
/** Refuses a config whose instructions or micro-ops overflow, naming the field. Turns the
 * extensions off where only they would not fit. */
tr_status tr_hw_validate(tr_hw *hw, tr_error *err);

/** Lays the members of `object`, a part of `file` (may be NULL), over `hw` and validates the
 * result. */
tr_status tr_hw_apply(tr_hw *hw, const tr_json_file *file, const cJSON *object, tr_error *err);
/** The same for a user's vta_config.json, which may be an old one or a fork's. A config that comes
 * with a stream must use tr_hw_apply, since an old version's streams are encoded differently. */
tr_status tr_hw_apply_config(tr_hw *hw, const tr_json_file *file, const cJSON *object,
                             const tr_notes *notes, tr_error *err);
/** Reads a board's name or folder, a vta_config.json, "default", or keys such as
 * "LOG_BLOCK=5,MUL=0", which may also follow one of the others and a comma. Keys that are left out
 * take the defaults, except that a file with VTA's TARGET or HW_VER has no rescale unit unless it
 * says so. */
tr_status tr_hw_load(const char *name_or_path, tr_hw *hw, tr_error *err);
/** The same, with notes on an old HW_VER and on keys that have no effect. */
tr_status tr_hw_load_with_notes(const char *name_or_path, const tr_notes *notes, tr_hw *hw,
                                tr_error *err);
/** Parses the board.json of a built-in board or of a folder, or a file. */
tr_status tr_hw_open(const char *name_or_path, tr_json_file *file, tr_error *err);
/** Where the keys begin in a text such as "ulx3s,CLOCK_MHZ=25"; NULL if it has none. */
const char *tr_hw_inline_keys(const char *text);
/** The start of VTA's model string for a board or a file: its TARGET, or else its name. */
tr_status tr_hw_tvm_board(const char *name_or_path, char *board, size_t size, tr_error *err);

/** All of VTA's keys, and those of ours that differ from the default. */
cJSON *tr_hw_to_json(const tr_hw *hw);
/** Differs between any two configs, and stays the same when a later release adds keys. RESCALE and
 * ALU_SCALE do not count: a stream that runs without them takes the same cycles with them. */
uint64_t tr_hw_fingerprint(const tr_hw *hw);
/** Compares every key, those two too. */
bool tr_hw_equal(const tr_hw *a, const tr_hw *b);
/** Adds to a fingerprint the keys that tr_hw_fingerprint leaves out, unless they have their
 * defaults. */
uint64_t tr_hw_extend_fingerprint(const tr_hw *hw, uint64_t fingerprint);
/** Finds the first of the default machine and the boards that has this fingerprint, plain or
 * extended. */
bool tr_hw_find(const char *fingerprint, tr_hw *hw);
bool tr_hw_has_fingerprint(const tr_hw *hw, const char *fingerprint);
/** As in VTA's model strings: "1x16_i8w8a32_15_15_18_17". */
tr_hw_name tr_hw_geometry(const tr_hw *hw);
/** False if no config has such blocks; `hw` is then of no use. */
bool tr_hw_set_blocks(tr_hw *hw, uint32_t batch, uint32_t block);
/** Sets the geometry from a whole model string. False, with no change, if it has none. */
bool tr_hw_read_geometry(const char *model, tr_hw *hw);
