/* Multiplies a stage on the tensor cores, a warp at a time. */
#define STAGES_IN_USE 1

/* Four matrices of 8 slots by 16 terms. Each lane names one slot of one of them. */
FUNCTION uint4 load_fragments(const uchar *slots, uint slot, uint term) {
    uint4 to;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                 : "r"(local_address(slots) + swizzle(slot, term))
                 : "memory");
    return to;
}

FUNCTION void multiply_8x8x16(uint *sums, uint rows, uint columns) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(sums[0]), "+r"(sums[1])
        : "r"(rows), "r"(columns));
}

FUNCTION void multiply_16x8x32(uint *upper, uint *lower, uint4 rows, uint early, uint late) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
        : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(early), "r"(late));
#else
    multiply_8x8x16(upper, rows.x, early);
    multiply_8x8x16(lower, rows.y, early);
    multiply_8x8x16(upper, rows.z, late);
    multiply_8x8x16(lower, rows.w, late);
#endif
}

FUNCTION void multiply(const uchar *stage, tile sums) {
    UNROLLED_FOR(part, DEPTH / 32) {
        const uint term = part * 32 + LANE / 16 * 16;
        uint4 columns[TILE_X / 4];
        UNROLLED_FOR(x, TILE_X / 4) {
            columns[x] = load_fragments(stage + COLUMNS_AT, WARP_COLUMN + x * 16 + LANE % 16, term);
        }
        UNROLLED_FOR(y, TILE_Y / 2) {
            const uint4 rows = load_fragments(stage, (y * WARPS_Y + WARP_Y) * 16 + LANE % 16, term);
            UNROLLED_FOR(x, TILE_X / 4) {
                uint *upper = &sums[2 * y][4 * x], *lower = &sums[2 * y + 1][4 * x];
                multiply_16x8x32(upper, lower, rows, columns[x].x, columns[x].z);
                multiply_16x8x32(upper + 2, lower + 2, rows, columns[x].y, columns[x].w);
            }
        }
    }
}
