/* Multiplies a stage on Hopper's tensor cores, four warps at a time and straight from local memory.
 * It goes on in the background, so the stage before is still in use when the next one starts. */
#define STAGES_IN_USE 2

/* A matrix descriptor: the address, the distance between eights of slots, and the swizzle's width. */
FUNCTION unsigned long long describe(const uchar *slots, uint slot, uint term) {
    const unsigned long long swizzle_mode = DEPTH == 128 ? 1 : DEPTH == 64 ? 2 : 3;
    const unsigned long long stride = 8 * DEPTH / 16;
    const uint address = (local_address(slots) + slot * DEPTH + term) % (1 << 18) / 16;
    return swizzle_mode << 62 | stride << 32 | 1 << 16 | address;
}

/* Keeps the compiler from moving its own uses of the sums to where the tensor cores own them. */
FUNCTION void pin(tile sums) {
    UNROLLED_FOR(y, TILE_Y) UNROLLED_FOR(x, TILE_X) asm volatile("" : "+r"(sums[y][x])::"memory");
}

FUNCTION void publish_stage(void) {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

FUNCTION void multiply(const uchar *stage, tile sums) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLLED_FOR(part, DEPTH / 32) {
        UNROLLED_FOR(y, TILE_Y / 2) {
            const uint row = (y * WARPS_Y + WARP_Y / 4 * 4) * 16;
            asm volatile(WGMMA_TEXT
                         : WGMMA_SUMS(sums[2 * y], sums[2 * y + 1])
                         : "l"(describe(stage, row, part * 32)),
                           "l"(describe(stage + COLUMNS_AT, WARP_COLUMN, part * 32)));
        }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define AWAIT_PRODUCTS_BUT(count) \
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(count) : "memory")
