/* The input is a case folder. A stream that the checker accepts must run, and have one result. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/crc.h"
#include "base/file.h"
#include "sim/functional/functional.h"
#include "sim/timing/timing.h"
#include "tests/fuzz/support/case_parts.h"
#include "tests/fuzz/support/properties.h"

/* What is larger would only be slow. */
enum { MOST_WORK = 1 << 15, MOST_LOG_BYTES = 20, MOST_LOG_ELEMENT_BYTES = 10 };

static bool is_small(const tr_hw *hw) {
    return TR_MAX(TR_MAX(hw->log_uop_bytes, hw->log_inp_bytes),
                  TR_MAX(hw->log_wgt_bytes, hw->log_acc_bytes)) <= MOST_LOG_BYTES &&
           tr_hw_log_element_bytes(hw, TR_MEM_WGT) <= MOST_LOG_ELEMENT_BYTES &&
           tr_hw_log_element_bytes(hw, TR_MEM_ACC) <= MOST_LOG_ELEMENT_BYTES;
}

static bool is_short(const tr_stream *stream) {
    uint64_t work = 0;
    for (uint32_t i = 0; i < stream->insn_count; i++) {
        tr_insn insn;
        tr_insn_decode(stream->isa, tr_stream_bytes(stream, i), &insn);
        work += tr_insn_steps(&insn) + tr_insn_area(&insn);
    }
    return work <= MOST_WORK;
}

/* `seed` fills the on-chip memories with noise. */
static tr_status simulate(const tr_case *run, const char *kernel, uint64_t seed, tr_buffer *image,
                          tr_error *err) {
    *image = fuzz_copy(run->before.data, run->before.size);
    tr_dram dram = {TR_ITEMS(*image, uint8_t), image->size};
    tr_stream stream = tr_case_stream(run);
    stream.known = dram.bytes;
    tr_functional *sim = NULL;
    REQUIRE_OK(tr_functional_open(&run->isa.hw, kernel, seed, &sim, err), err);
    const tr_status status = tr_functional_run(sim, &stream, &dram, err);
    tr_functional_close(sim);
    return status;
}

static void check_case(const tr_case *read) {
    const tr_stream stream = tr_case_stream(read);
    /* This costs more than all the rest, so only some streams get it. */
    if (stream.insn_count && tr_crc32(0, read->insns.data, read->insns.size) % 8 == 0)
        fuzz_check_disassembly(read);
    if (!is_small(&read->isa.hw)) return;
    tr_error err = {""};
    tr_stream_stats stats;
    const bool accepted =
        fuzz_accepted(tr_stream_check(&stream, TR_CHECK_PLAIN, &stats, &err), &err);
    if (!is_short(&stream)) return;
    REQUIRE(accepted ==
            fuzz_accepted(tr_stream_check(&stream, TR_CHECK_FEATURES, &stats, &err), &err));
    tr_buffer first, second;
    const tr_status status = simulate(read, "portable", 1, &first, &err);
    if (accepted) {
        uint64_t cycles = 0;
        REQUIRE_OK(status, &err);
        REQUIRE_OK(simulate(read, NULL, 2, &second, &err), &err);
        REQUIRE_SAME(&first, &second);
        REQUIRE_OK(tr_timing_predict(&stream, NULL, &cycles, &err), &err);
        REQUIRE(cycles >= stats.gemm_steps + stats.alu_steps);
        tr_buffer_free(&second);
    }
    tr_buffer_free(&first);
}

static tr_path folder;

static void remove_folder(void) {
    tr_folder_remove(folder.text);
}

static void save_part(const char *name, const tr_buffer *bytes) {
    tr_path path;
    if (!*folder.text) {
        const char *parent = getenv("TMPDIR");
        REQUIRE(!tr_path_format(&folder, NULL, "%s/case-XXXXXX", parent ? parent : "/tmp"));
        REQUIRE(mkdtemp(folder.text) && atexit(remove_folder) == 0);
    }
    REQUIRE(!tr_path_format(&path, NULL, "%s/%s", folder.text, name));
    remove(path.text); /* Some file systems would flush a file that is overwritten. */
    FILE *file = fopen(path.text, "wbe");
    REQUIRE(file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size && fclose(file) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[FUZZ_CASE_PARTS] = {"case.json", "insn.bin", "dram_before.bin"};
    tr_buffer parts[FUZZ_CASE_PARTS];
    fuzz_case_split(data, size, parts);
    for (size_t part = 0; part < FUZZ_CASE_PARTS; part++) {
        save_part(names[part], &parts[part]);
        tr_buffer_free(&parts[part]);
    }
    const tr_hw defaults = tr_hw_default();
    tr_case read = {0};
    tr_error err = {""};
    if (fuzz_accepted(tr_case_read(folder.text, &defaults, &read, &err), &err)) check_case(&read);
    tr_case_free(&read);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return fuzz_case_mutate(data, size, room, seed);
}
