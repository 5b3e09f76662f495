/* A processor that has every extension: see immintrin.h beside this. */
#pragma once

#define bit_AVXVNNI 1U
#define __get_cpuid_count(leaf, subleaf, a, b, c, d) (*(a) = *(b) = *(c) = *(d) = ~0U)
