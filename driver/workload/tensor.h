/* A dense row-major array. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef enum { TR_INT8, TR_INT32 } tr_dtype;

enum { TR_MAX_RANK = 4 };

typedef struct {
    tr_dtype dtype;
    uint32_t rank, shape[TR_MAX_RANK];
    void *data; /* NULL until allocated. */
} tr_tensor;

typedef struct {
    char text[64];
} tr_shape_text;

/** UINT64_MAX if it overflows. */
uint64_t tr_tensor_count(const tr_tensor *tensor);
size_t tr_tensor_bytes(const tr_tensor *tensor);
/** Fills it with zeros. */
tr_status tr_tensor_allocate(tr_tensor *tensor, tr_error *err);
void tr_tensor_free(tr_tensor *tensor);
/** As NumPy writes it: "(4, 256)", "(128,)". */
tr_shape_text tr_tensor_shape_text(const tr_tensor *tensor);
