/* A rough model of a plan's time, and the terms that it rests on for a learned one. */
#pragma once

#include "driver/cpu/plan.h"

enum { TR_CPU_FEATURE_COUNT = 24 };

/** At a nominal clock: good for ranking plans, not for predicting a time. */
double tr_cpu_guess_seconds(const tr_cpu_traits *traits, const tr_cpu_plan *plan);
/** Ratios and sizes that mean the same for every layer. */
void tr_cpu_features(const tr_cpu_traits *traits, const tr_cpu_plan *plan,
                     float values[TR_CPU_FEATURE_COUNT]);
