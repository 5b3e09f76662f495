/* The input is assembly text. */
#include "isa/asm.h"
#include "tests/fuzz/support/properties.h"

enum { LARGEST_COMPARED_IMAGE = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const tr_hw defaults = tr_hw_default();
    tr_buffer text = fuzz_copy(data, size);
    tr_case made = {0};
    tr_error err = {""};
    if (fuzz_accepted(tr_assemble(text.data, "input", &defaults, &made, &err), &err) &&
        made.before.size <= LARGEST_COMPARED_IMAGE)
        fuzz_check_disassembly(&made);
    tr_case_free(&made);
    tr_buffer_free(&text);
    return 0;
}
