#include "tuner/explain/changes.h"

#include <stdio.h>

#include "isa/hw_file.h"

typedef enum { TIMING, SHAPE, STORAGE } change_kind;

typedef struct {
    const char *key;
    bool applies;
    uint32_t value;
    change_kind kind;
    const char *words;
} step;

static bool apply(const tr_hw *hw, const step *taken, tr_hw_change *change) {
    char value[16];
    snprintf(value, sizeof value, "%u", taken->value);
    *change = (tr_hw_change){
        taken->key, taken->words, taken->value, taken->kind != TIMING, taken->kind == STORAGE, *hw};
    return taken->applies && tr_hw_set(&change->hw, taken->key, value, NULL) == TR_OK &&
           tr_hw_validate(&change->hw, NULL) == TR_OK && !tr_hw_equal(&change->hw, hw);
}

size_t tr_hw_list_changes(const tr_target *target, tr_hw_change changes[TR_MAX_HW_CHANGES]) {
    const tr_hw *hw = &target->hw;
    const bool extends = !target->portable;
    const uint32_t alu_lanes = tr_hw_alu_lanes(hw), rescale_lanes = tr_hw_rescale_lanes(hw);
    const bool has_narrow_alu = alu_lanes < tr_hw_lanes(hw);
    const step steps[] = {
        {"LOG_BUS_WIDTH", true, hw->log_bus_bits + 1, TIMING, "twice as wide a bus"},
        {"READ_LATENCY", true, hw->read_latency / 2, TIMING, "half the memory's latency"},
        {"BEAT_CYCLES", hw->beat_cycles > 1, hw->beat_cycles / 2, TIMING, "a memory twice as fast"},
        {"BURST_CYCLES", true, hw->burst_cycles / 2, TIMING, "half the overhead of a burst"},
        {"OUTSTANDING_READS", true, 2 * hw->outstanding_reads, TIMING, "twice the reads in flight"},
        {"QUEUE_DEPTH", true, 2 * hw->queue_depth, TIMING, "twice as deep instruction queues"},
        {"ALU_LANES", has_narrow_alu, 2 * alu_lanes, TIMING, "twice the ALU's lanes"},
        {"RESCALE_LANES", rescale_lanes && rescale_lanes < tr_hw_block(hw), 2 * rescale_lanes,
         TIMING, "twice the rescale unit's lanes"},
        {"EXTENSIONS", extends, 1, SHAPE, "the extended instructions"},
        {"RESCALE", extends, 1, SHAPE, "the rescale unit"},
        {"ALU_SCALE", extends && has_narrow_alu && !rescale_lanes, 1, SHAPE,
         "an ALU that rescales"},
        {"LOG_UOP_BUFF_SIZE", true, hw->log_uop_bytes + 1, STORAGE, "twice the micro-op buffer"},
        {"LOG_INP_BUFF_SIZE", true, hw->log_inp_bytes + 1, STORAGE, "twice the input buffer"},
        {"LOG_WGT_BUFF_SIZE", true, hw->log_wgt_bytes + 1, STORAGE, "twice the weight buffer"},
        {"LOG_ACC_BUFF_SIZE", true, hw->log_acc_bytes + 1, STORAGE, "twice the accumulator buffer"},
        {"LOG_MEMORY_SIZE", true, hw->log_memory_bytes + 1, STORAGE, "twice the memory"},
        {"LOG_BATCH", true, hw->log_batch + 1, SHAPE, "twice the multipliers, for a batch"},
        {"LOG_BLOCK", true, hw->log_block + 1, SHAPE, "four times the multipliers"}};
    _Static_assert(TR_COUNT(steps) <= TR_MAX_HW_CHANGES, "the caller's array is too short");
    size_t count = 0;
    for (size_t i = 0; i < TR_COUNT(steps); i++)
        count += apply(hw, &steps[i], &changes[count]);
    return count;
}
