/* The counts, factors and indices of random loops. */
#include "base/arith.h"
#include "driver/stimulus/writer.h"

enum { USUAL_STEPS = 48, MOST_STEPS = 1100, DENSE_STEPS = 48 };

void tr_shape_draw_counts(tr_writer *self, tr_loop_shape *loop, uint32_t most_uops, bool dense) {
    tr_values *values = &self->values;
    tr_insn *insn = &loop->insn;
    const uint32_t steps = tr_values_one_in(values, 16) ? MOST_STEPS : USUAL_STEPS;
    most_uops = TR_MIN(most_uops, tr_writer_depth(self, TR_MEM_UOP));
    loop->count = 1 + tr_values_field(values, TR_MIN(most_uops, dense ? 2 : steps) - 1);
    const uint32_t some = 1 + tr_values_field(values, steps / loop->count - 1);
    const uint32_t others = 1 + tr_values_field(values, steps / loop->count / some - 1);
    const bool swaps = tr_values_one_in(values, 2);
    insn->iter_in = swaps ? some : others;
    insn->iter_out = swaps ? others : some;
    if (!dense) return;
    insn->iter_out = 1;
    insn->iter_in =
        1 + tr_values_below(values, TR_MIN(DENSE_STEPS, tr_writer_depth(self, TR_MEM_ACC)));
}

/* A loop of one iteration keeps the factor that it has, which must not matter. */
static void draw_factor(tr_values *values, uint32_t iterations, uint32_t *factor, uint32_t *spare) {
    if (iterations < 2) return;
    const uint32_t highest = *spare / (iterations - 1);
    *factor = tr_values_field(values, tr_values_one_in(values, 3) ? TR_MIN(highest, 2) : highest);
    *spare -= *factor * (iterations - 1);
}

uint32_t tr_shape_draw_operand(tr_writer *self, tr_loop_shape *loop, tr_operand operand,
                               uint32_t depth, bool dense) {
    tr_values *values = &self->values;
    tr_insn *insn = &loop->insn;
    const bool has_inner = insn->opcode != TR_OP_REQUANT || operand == TR_DST;
    uint32_t spare = depth - 1;
    if (dense) {
        /* Weights take long to load, so they stay while the inputs change. */
        insn->factor_in[operand] =
            has_inner && operand != TR_WGT && insn->iter_in <= depth && depth > 1;
        spare -= insn->factor_in[operand] * (insn->iter_in - 1);
    } else {
        const bool outer_first = tr_values_one_in(values, 2);
        if (outer_first) draw_factor(values, insn->iter_out, &insn->factor_out[operand], &spare);
        if (has_inner) draw_factor(values, insn->iter_in, &insn->factor_in[operand], &spare);
        if (!outer_first) draw_factor(values, insn->iter_out, &insn->factor_out[operand], &spare);
    }
    /* Close indices make steps depend on one another. */
    const uint32_t spread =
        tr_values_field(values, dense || tr_values_one_in(values, 2) ? TR_MIN(spare, 3) : spare);
    const uint32_t lowest =
        tr_values_one_in(values, 8) ? spare - spread : tr_values_below(values, spare - spread + 1);
    for (uint32_t i = 0; i < loop->count; i++)
        loop->uops[i].index[operand] = lowest + tr_values_below(values, spread + 1);
    return lowest;
}
