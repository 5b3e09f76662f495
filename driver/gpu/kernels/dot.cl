/* Multiplies a stage with ordinary arithmetic, or on CUDA with dp4a. */
#define STAGES_IN_USE 1

FUNCTION uint4 sixteen_terms(LOCAL const uchar *slots, uint slot, uint term) {
    return *(LOCAL const uint4 *)(slots + swizzle(slot, term));
}

FUNCTION void multiply(LOCAL const uchar *stage, tile sums) {
    for (uint term = 0; term < DEPTH; term += 16) {
        uint4 columns[TILE_X];
        UNROLLED_FOR(x, TILE_X) columns[x] = sixteen_terms(stage + COLUMNS_AT, slot_of(x), term);
        UNROLLED_FOR(y, TILE_Y) {
            const uint4 row = sixteen_terms(stage, row_of(y), term);
            UNROLLED_FOR(x, TILE_X) sums[y][x] = add_dot16(sums[y][x], row, columns[x]);
        }
    }
}
