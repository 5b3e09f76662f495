/* The tiled kernel: while one stage is multiplied, the next ones are filled. */
#define AHEAD (STAGES - STAGES_IN_USE)
#define STAGE(step) ((LOCAL uchar *)memory + (step) % STAGES * STAGE_BYTES)
#define FILL(step)                                                                 \
    do {                                                                           \
        if ((step) < steps) fill_stage(&at, &from, input, weights, step, STAGE(step)); \
        END_STAGE();                                                               \
    } while (0)

KERNEL layer(PARAMETERS) {
    LOCAL_MEMORY(memory, STAGES * STAGE_BYTES);
    const block at = find_block(phases);
    /* Blocks are counted for the phase with the most rows. */
    const bool idle = TRANSPOSED && at.first_row >= at.rows;
    const uint steps = idle ? 0 : (count_terms(&at) + DEPTH - 1) / DEPTH;
    sources from;
    find_sources(&at, &from);
    UNROLLED_FOR(step, AHEAD) FILL(step);
    tile sums;
    clear(sums);
#if STAGES_IN_USE == 1
    for (uint step = 0; step < steps; step++) {
        AWAIT_STAGES_BUT(AHEAD - 1);
        BARRIER();
        FILL(step + AHEAD);
        multiply(STAGE(step), sums);
    }
#else
    pin(sums);
    for (uint step = 0; step < steps; step++) {
        AWAIT_STAGES_BUT(AHEAD - 1);
        publish_stage();
        BARRIER();
        multiply(STAGE(step), sums);
        FILL(step + AHEAD);
        AWAIT_PRODUCTS_BUT(1);
    }
    AWAIT_PRODUCTS_BUT(0);
    pin(sums);
#endif
    store(&at, sums, bias, output);
}
