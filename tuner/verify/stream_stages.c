/* The stages that compare generated streams with the functional simulator. */
#include <inttypes.h>

#include "base/arith.h"
#include "driver/stimulus/random_stream.h"
#include "tuner/verify/check.h"

enum {
    RANDOM_CHECKS = 384,
    EXTREME_CHECKS = 320,
    PRESSURE_CHECKS = 96,
    STREAM_CYCLES = 16000,
    COLLIDING_LENGTH = 200,
    FIRST_ADDRESS_BIT = 12,
};

static tr_status plan_streams(const tr_verify_setting *setting, uint32_t usual, uint32_t *count,
                              tr_error *err) {
    *count = tr_verify_scale(setting, usual);
    return tr_verify_need_own_core(setting, err);
}

static tr_status plan_random(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    return plan_streams(setting, RANDOM_CHECKS, count, err);
}

/* Its instructions share a few elements, and so find the hazards between and within the stages. */
static tr_status run_colliding(tr_check *check, uint32_t length, tr_error *err) {
    tr_case made = {0};
    tr_status status = tr_random_stream(&check->setting->spec.hw, tr_random_next(&check->random),
                                        length, &made, err);
    if (!status) status = tr_check_case(check, &made, 0, err);
    tr_case_free(&made);
    return status;
}

static tr_status run_random(tr_check *check, tr_error *err) {
    const bool collides = check->index % 2 == 0;
    tr_check_name(check, "%s %u", collides ? "collisions" : tr_stimulus_names[TR_STIMULUS_FIELDS],
                  check->index / 2 + 1);
    return collides ? run_colliding(check, COLLIDING_LENGTH, err)
                    : tr_check_stimulus(check, TR_STIMULUS_FIELDS, STREAM_CYCLES, err);
}

const tr_verify_stage tr_stage_random = {"random", "streams", true, plan_random, run_random};

static tr_status plan_extremes(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    return plan_streams(setting, EXTREME_CHECKS, count, err);
}

static tr_status run_extremes(tr_check *check, tr_error *err) {
    tr_check_name(check, "%s %u", tr_stimulus_names[TR_STIMULUS_EXTREMES], check->index + 1);
    return tr_check_stimulus(check, TR_STIMULUS_EXTREMES, STREAM_CYCLES, err);
}

const tr_verify_stage tr_stage_extremes = {"extremes", "streams", true, plan_extremes,
                                           run_extremes};

static tr_status plan_limits(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    *count = TR_STIMULUS_COUNT - TR_STIMULUS_WHOLE_ACC;
    return tr_verify_need_own_core(setting, err);
}

static tr_status run_limits(tr_check *check, tr_error *err) {
    const tr_stimulus_kind kind = TR_STIMULUS_WHOLE_ACC + check->index;
    tr_check_name(check, "%s", tr_stimulus_names[kind]);
    return tr_check_stimulus(check, kind, 0, err);
}

const tr_verify_stage tr_stage_limits = {"limits", "streams", true, plan_limits, run_limits};

/* The strides come first, then the end of the memory, and then each address bit from the top. */
static tr_status plan_addresses(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    *count = 2 + setting->spec.hw.log_memory_bytes - FIRST_ADDRESS_BIT;
    return tr_verify_need_own_core(setting, err);
}

/* Moves the case so that its data, or its instructions, lie across an address at which a carry
 * runs up to `bit`. With the memory's own size for that, the case ends where the memory does. */
static tr_status run_across(tr_check *check, uint32_t bit, bool fetches, tr_error *err) {
    const tr_hw *hw = &check->setting->spec.hw;
    const uint64_t alignment = tr_stimulus_alignment(hw), memory = tr_hw_memory_bytes(hw);
    tr_case made = {0};
    tr_status status = tr_check_make(check, TR_STIMULUS_CROSSING, 0, &made, err);
    const uint64_t size = tr_round_up(made.before.size + made.insns.size, alignment);
    const uint64_t before = alignment + (fetches ? made.before.size : 0);
    const uint64_t boundary = ((tr_random_next(&check->random) | 1) << bit) % memory;
    const uint64_t last = memory - TR_MIN(size, memory);
    const uint64_t origin = boundary ? TR_MIN(boundary - TR_MIN(before, boundary), last) : last;
    if (!status) status = tr_check_case(check, &made, origin / alignment * alignment, err);
    tr_case_free(&made);
    return status;
}

static tr_status run_addresses(tr_check *check, tr_error *err) {
    const uint32_t bit = check->setting->spec.hw.log_memory_bytes + 1 - check->index;
    if (check->index == 0) {
        tr_check_name(check, "%s", tr_stimulus_names[TR_STIMULUS_STRIDES]);
        return tr_check_stimulus(check, TR_STIMULUS_STRIDES, 0, err);
    }
    tr_check_name(check, check->index == 1 ? "the end of the memory" : "address bit %u", bit);
    TR_TRY(run_across(check, bit, false, err));
    return check->index == 1 ? TR_OK : run_across(check, bit, true, err);
}

const tr_verify_stage tr_stage_addresses = {"addresses", "checks", true, plan_addresses,
                                            run_addresses};

static tr_status plan_pressure(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    if (!tr_verify_is_on(setting, &tr_port_rtl))
        return TR_FAIL(err, TR_ERR_ILLEGAL, "only rtl has a memory that can stall at random");
    return plan_streams(setting, PRESSURE_CHECKS, count, err);
}

/* None of these keys is a parameter of the core, so they need no other model. */
static tr_status change_memory(tr_check *check, uint32_t number, tr_error *err) {
    static const struct {
        uint32_t stall_percent, read_latency, beat_cycles;
    } memories[] = {{30, 0, 0}, {0, 1, 0},  {70, 3, 0}, {10, 150, 0},
                    {50, 7, 2}, {90, 0, 0}, {3, 1, 0},  {20, 2, 1}};
    tr_device_spec spec = check->setting->spec;
    tr_hw *hw = &spec.hw;
    number %= TR_COUNT(memories);
    spec.seed = tr_random_next(&check->random) >> 32;
    spec.stall_percent = memories[number].stall_percent;
    if (memories[number].read_latency) {
        if (tr_hw_rescale_lanes(hw)) hw->rescale_lanes = tr_hw_rescale_lanes(hw);
        hw->read_latency = memories[number].read_latency;
        hw->beat_cycles = memories[number].beat_cycles;
        hw->burst_cycles = hw->beat_cycles * 2;
        hw->refresh_period = hw->refresh_cycles = 0;
    }
    return tr_check_reopen(check, &spec, err);
}

static tr_status run_pressure(tr_check *check, tr_error *err) {
    enum { CHECKS_PER_MEMORY = 8 };
    if (check->index % CHECKS_PER_MEMORY == 0)
        TR_TRY(change_memory(check, check->index / CHECKS_PER_MEMORY, err));
    tr_runner *runner;
    TR_TRY(tr_check_open(check, &runner, err));
    const tr_device_spec *spec = &runner->resolved->spec;
    tr_check_name(check, "stream %u, with %u%% stalls and a latency of %u", check->index + 1,
                  spec->stall_percent, spec->hw.read_latency);
    return check->index % 2 ? tr_check_stimulus(check, TR_STIMULUS_FIELDS, STREAM_CYCLES / 3, err)
                            : run_colliding(check, COLLIDING_LENGTH, err);
}

const tr_verify_stage tr_stage_back_pressure = {"back-pressure", "streams", true, plan_pressure,
                                                run_pressure};
