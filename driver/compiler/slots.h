/* The slots of one on-chip memory: which block each holds, and who last wrote and read it. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/compiler/tiling.h"

typedef struct {
    uint64_t block; /* Names what it holds. */
    uint32_t base;
    tr_mark written, read;
    uint64_t last_use; /* 0: empty. */
} tr_slot;

typedef struct {
    tr_slot slots[TR_MAX_SLOTS];
    uint32_t count;
    uint64_t uses;
} tr_slot_pool;

static inline void tr_slot_pool_init(tr_slot_pool *pool, tr_slots shape) {
    *pool = (tr_slot_pool){.count = shape.count};
    for (uint32_t i = 0; i < shape.count; i++)
        pool->slots[i].base = i * shape.entries;
}

/** The slot that holds `block`; otherwise the one unused for longest, and `*fresh` is set. */
static inline tr_slot *tr_slot_pool_take(tr_slot_pool *pool, uint64_t block, bool *fresh) {
    tr_slot *chosen = pool->slots;
    *fresh = true;
    for (tr_slot *slot = pool->slots; slot < pool->slots + pool->count && *fresh; slot++) {
        *fresh = !slot->last_use || slot->block != block;
        if (!*fresh || slot->last_use < chosen->last_use) chosen = slot;
    }
    chosen->block = block;
    chosen->last_use = ++pool->uses;
    return chosen;
}
