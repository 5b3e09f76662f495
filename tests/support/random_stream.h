#pragma once

#include "driver/stimulus/random_stream.h"
#include "tests/support/check.h"

static inline tr_case random_stream(const tr_hw *hw, uint64_t seed, uint32_t length) {
    tr_case made = {0};
    assert_ok(tr_random_stream(hw, seed, length, &made, &err));
    return made;
}
