#include "extras/study/sweep/hw_space.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "base/text.h"

enum { GEOMETRY_KEYS = 6 }; /* They come first, and tr_hw_geometry names them. */

/* Offsets from the base's log2 depths. INP, ACC and UOP change together, as a tile needs each. */
static const int data_steps[] = {-4, -2, -1, 0, 1}, weight_steps[] = {-4, -2, 0};

static uint32_t resize(const tr_hw *base, const tr_hw *hw, tr_memory memory, int step) {
    const int bits = TR_MAX((int)tr_hw_index_bits(base, memory) + step, 0);
    return (uint32_t)bits + tr_hw_log_element_bytes(hw, memory);
}

static bool has_point(const tr_hw_space *space, const tr_hw *hw) {
    TR_EACH (tr_hw_point, point, space->points)
        if (memcmp(&point->hw, hw, sizeof *hw) == 0) return true;
    return false;
}

static void add_geometry(tr_hw_space *space, const tr_hw *base, uint32_t log_batch,
                         uint32_t log_block) {
    for (size_t i = 0; i < TR_COUNT(data_steps) * TR_COUNT(weight_steps); i++) {
        const int data = data_steps[i / TR_COUNT(weight_steps)];
        tr_hw_point point = {.hw = *base};
        tr_hw *hw = &point.hw;
        hw->log_batch = log_batch;
        hw->log_block = log_block;
        hw->log_uop_bytes = resize(base, hw, TR_MEM_UOP, TR_MIN(data, 0));
        hw->log_inp_bytes = resize(base, hw, TR_MEM_INP, data);
        hw->log_acc_bytes = resize(base, hw, TR_MEM_ACC, data);
        hw->log_wgt_bytes = resize(base, hw, TR_MEM_WGT, weight_steps[i % TR_COUNT(weight_steps)]);
        if (tr_hw_validate(hw, NULL) == TR_OK && !has_point(space, hw))
            tr_buffer_append(&space->points, &point, sizeof point);
    }
}

tr_status tr_hw_space_usual(tr_hw_space *space, const tr_hw *base, tr_error *err) {
    enum { BLOCK_SIZES = 4, SMALL_LOG_BLOCK = 2, LARGEST_LOG = 8 };
    for (; space->key_count < GEOMETRY_KEYS; space->key_count++)
        space->keys[space->key_count] = space->key_count;
    const uint32_t own = base->log_block;
    const uint32_t first = own >= SMALL_LOG_BLOCK + 2 ? own - 2 : TR_MIN(own, SMALL_LOG_BLOCK);
    for (uint32_t log_block = first; log_block < first + BLOCK_SIZES && log_block <= LARGEST_LOG;
         log_block++)
        add_geometry(space, base, base->log_batch, log_block);
    add_geometry(space, base, base->log_batch ? base->log_batch - 1 : 1, own);
    return tr_buffer_status(&space->points, err);
}

static tr_status add_key(tr_hw_space *space, const char *name, tr_error *err) {
    tr_known_names known = {.typed = name};
    uint32_t key = 0;
    for (; tr_hw_key(key) && !tr_text_same_name(name, tr_hw_key(key)); key++)
        tr_known_add(&known, tr_hw_key(key));
    if (!tr_hw_key(key)) return tr_known_refuse(&known, "hardware key", err);
    tr_buffer_free(&known.list);
    for (uint32_t i = 0; i < space->key_count; i++)
        if (space->keys[i] == key)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is varied twice", tr_hw_key(key));
    space->keys[space->key_count++] = key;
    return TR_OK;
}

/* Appends to `product` a copy of `point` for each of the values. */
static tr_status spread(tr_hw_point point, uint32_t key, char *values, tr_buffer *product,
                        tr_error *err) {
    const size_t first = TR_LENGTH(*product, tr_hw_point);
    for (char *value; (value = tr_text_split(&values, ','));) {
        TR_TRY(tr_hw_set(&point.hw, tr_hw_key(key), tr_text_trim(value), err));
        for (size_t i = first; i < TR_LENGTH(*product, tr_hw_point); i++)
            if (tr_hw_get(&TR_ITEMS(*product, tr_hw_point)[i].hw, key) == tr_hw_get(&point.hw, key))
                return TR_FAIL(err, TR_ERR_INPUT, "%s lists %u twice", tr_hw_key(key),
                               tr_hw_get(&point.hw, key));
        if (TR_LENGTH(*product, tr_hw_point) == TR_MAX_HW_POINTS)
            return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d hardware configs",
                           TR_MAX_HW_POINTS);
        tr_buffer_append(product, &point, sizeof point);
    }
    return tr_buffer_status(product, err);
}

static tr_status multiply(tr_hw_space *space, const char *list, tr_error *err) {
    const char *equals = strchr(list, '=');
    if (!equals) return TR_FAIL(err, TR_ERR_INPUT, "expected KEY=A,B,..., not \"%.60s\"", list);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - list), list);
    TR_TRY(add_key(space, tr_text_trim(name), err));
    tr_buffer product = {0};
    tr_status status = TR_OK;
    for (size_t i = 0; !status && i < TR_LENGTH(space->points, tr_hw_point); i++) {
        char *values = strdup(equals + 1);
        status = values ? spread(TR_ITEMS(space->points, tr_hw_point)[i],
                                 space->keys[space->key_count - 1], values, &product, err)
                        : TR_NO_MEMORY(err);
        free(values);
    }
    tr_buffer_free(&space->points);
    space->points = product;
    return status;
}

tr_status tr_hw_space_vary(tr_hw_space *space, const tr_hw *base, const char *const *lists,
                           size_t count, tr_error *err) {
    TR_TRY(tr_buffer_add(&space->points, &(tr_hw_point){.hw = *base}, sizeof(tr_hw_point), err));
    for (size_t i = 0; i < count; i++)
        TR_TRY(multiply(space, lists[i], err));
    bool any_valid = false;
    TR_EACH (tr_hw_point, point, space->points) {
        tr_hw checked = point->hw; /* The point keeps the values that were asked for. */
        any_valid |= tr_hw_validate(&checked, &point->error) == TR_OK;
    }
    if (any_valid) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "no combination is valid; in the first, %s",
                   TR_ITEMS(space->points, tr_hw_point)->error.text);
}

uint64_t tr_hw_buffer_bytes(const tr_hw *hw) {
    const uint64_t one = 1, acc = one << hw->log_acc_bytes;
    return (one << hw->log_uop_bytes) + (one << hw->log_inp_bytes) + (one << hw->log_wgt_bytes) +
           acc + acc / sizeof(int32_t);
}

static bool dominates(const tr_hw_point *a, const tr_hw_point *b) {
    const uint64_t costs[][2] = {{a->cycles, b->cycles},
                                 {tr_hw_multipliers(&a->hw), tr_hw_multipliers(&b->hw)},
                                 {tr_hw_buffer_bytes(&a->hw), tr_hw_buffer_bytes(&b->hw)}};
    bool better = false;
    for (size_t i = 0; i < TR_COUNT(costs); i++) {
        if (costs[i][0] > costs[i][1]) return false;
        better = better || costs[i][0] < costs[i][1];
    }
    return better;
}

void tr_hw_space_mark_front(tr_hw_space *space) {
    TR_EACH (tr_hw_point, point, space->points) {
        point->pareto = point->cycles > 0;
        TR_EACH (tr_hw_point, other, space->points)
            if (point->pareto && other->cycles && dominates(other, point)) point->pareto = false;
    }
}

void tr_hw_space_name(const tr_hw_space *space, const tr_hw *hw, tr_buffer *name) {
    tr_buffer_printf(name, "%s", tr_hw_geometry(hw).text);
    for (const uint32_t *key = space->keys; key < space->keys + space->key_count; key++)
        if (*key >= GEOMETRY_KEYS)
            tr_buffer_printf(name, "-%s_%u", tr_hw_key(*key), tr_hw_get(hw, *key));
}
