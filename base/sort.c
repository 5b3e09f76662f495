#include "base/sort.h"

#include <stdlib.h>

static int compare_numbers(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void tr_sort_numbers(double *numbers, size_t length) {
    if (length) qsort(numbers, length, sizeof *numbers, compare_numbers);
}

int tr_compare_counts(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void tr_sort_counts(uint64_t *counts, size_t length) {
    if (length) qsort(counts, length, sizeof *counts, tr_compare_counts);
}
