#include "driver/workload/problem.h"

#include <stdio.h>

#include "driver/workload/quantized/quantized.h"
#include "driver/workload/tensor/npy.h"

tr_status tr_problem_make(const tr_workload *workload, uint64_t seed, const char *const *files,
                          tr_problem *problem, tr_error *err) {
    *problem = (tr_problem){.workload = *workload};
    tr_workload_describe(workload, problem->tensors);
    for (uint32_t i = 0; i <= workload->op->input_count; i++)
        TR_TRY(tr_tensor_allocate(&problem->tensors[i], err));
    if (!files) TR_TRY(workload->op->generate(workload, seed, problem->tensors, err));
    for (uint32_t i = 0; files && i < workload->op->input_count; i++)
        if (files[i]) TR_TRY(tr_npy_read(files[i], &problem->tensors[i], err));
    return workload->op->reference(workload, problem->tensors, err);
}

tr_status tr_problem_check(const tr_problem *problem, const tr_tensor *output, tr_error *err) {
    const tr_workload *workload = &problem->workload;
    if (workload->op->compare)
        return workload->op->compare(workload, problem->tensors, output, err);
    const int8_t *wanted = tr_problem_output(problem)->data, *got = output->data;
    const size_t count = tr_tensor_bytes(output);
    size_t wrong = 0, first = 0;
    for (size_t i = 0; i < count; i++)
        if (got[i] != wanted[i] && wrong++ == 0) first = i;
    if (wrong == 0) return TR_OK;

    size_t at[TR_MAX_RANK] = {0}, rest = first;
    for (uint32_t axis = output->rank; axis-- > 0; rest /= output->shape[axis])
        at[axis] = rest % output->shape[axis];
    const bool channels_last = tr_is_qlayer(workload);
    const size_t *place = at + (channels_last ? 1 : 2);
    char where[128];
    if (output->rank == 4)
        snprintf(where, sizeof where, "n=%zu c=%zu y=%zu x=%zu", at[0], at[channels_last ? 3 : 1],
                 place[0], place[1]);
    else if (output->rank == 3)
        snprintf(where, sizeof where, "batch=%zu row=%zu column=%zu", at[0], at[1], at[2]);
    else
        snprintf(where, sizeof where, "n=%zu c=%zu", at[0], at[1]);
    return TR_FAIL(err, TR_ERR_MISMATCH,
                   "differs from the CPU reference in %zu of %zu outputs; first at [%s]: "
                   "device %d, reference %d",
                   wrong, count, where, got[first], wanted[first]);
}

uint8_t tr_problem_poison(const tr_problem *problem) {
    const uint8_t *bytes = tr_problem_output(problem)->data;
    size_t seen[UINT8_MAX + 1] = {0};
    for (size_t i = tr_tensor_bytes(tr_problem_output(problem)); i-- > 0;)
        seen[bytes[i]]++;
    uint8_t rarest = 0xA5; /* Among equals, one that stands out in a message. */
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++)
        if (seen[byte] < seen[rarest]) rarest = (uint8_t)byte;
    return rarest;
}

void tr_problem_free(tr_problem *problem) {
    for (size_t i = 0; i < TR_COUNT(problem->tensors); i++)
        tr_tensor_free(&problem->tensors[i]);
}
