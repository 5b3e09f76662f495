/* The changes of one hardware key by one step that can make a run faster. */
#pragma once

#include "driver/backend/target.h"

typedef struct {
    const char *key, *words; /* Such as "LOG_BUS_WIDTH" and "twice as wide a bus". */
    uint32_t value;
    bool needs_search; /* It changes which configs there are, or which of them fit. */
    bool is_storage;   /* It only adds room, so it cannot save a cycle of multiplying. */
    tr_hw hw;          /* With the change. */
} tr_hw_change;

enum { TR_MAX_HW_CHANGES = 20 };

/** Lists those that give a valid config and that the target's mode can use. Returns the count. */
size_t tr_hw_list_changes(const tr_target *target, tr_hw_change changes[TR_MAX_HW_CHANGES]);
