#include "tuner/measure/trial.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

static tr_trial_error error_number_of(tr_status status) {
    switch (status) {
    case TR_OK: return TR_TRIAL_OK;
    case TR_ERR_ILLEGAL: return TR_TRIAL_ILLEGAL;
    case TR_ERR_STREAM: return TR_TRIAL_BUILD_FAILED;
    case TR_ERR_DEVICE: return TR_TRIAL_RUN_FAILED;
    case TR_ERR_MISMATCH: return TR_TRIAL_WRONG;
    case TR_ERR_TIMEOUT: return TR_TRIAL_TIMED_OUT;
    default: return TR_TRIAL_UNKNOWN;
    }
}

static int compare_costs(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static tr_repeats repeats_for(const tr_target *target, tr_repeats asked) {
    const tr_repeats usual = target->host_timed ? (tr_repeats){.number = 5, .repeat = 3}
                                                : (tr_repeats){.number = 1, .repeat = 1};
    return (tr_repeats){asked.number ? asked.number : usual.number,
                        asked.repeat ? asked.repeat : usual.repeat,
                        target->host_timed ? asked.min_repeat_ms : 0};
}

/* `mean` is of the runs before `run`, which counts from 1. */
static bool wants_run(const tr_repeats *repeats, uint32_t run, double mean) {
    return run <= repeats->number || (mean > 0 && mean * (run - 1) * 1000 < repeats->min_repeat_ms);
}

static tr_status measure(const tr_device *device, const tr_problem *problem,
                         const tr_config *config, tr_repeats repeats, tr_tensor *output,
                         tr_trial *trial) {
    tr_error *err = &trial->error;
    TR_TRY(device->backend->build(device->self, config, err));
    for (uint32_t cost = 0; cost < repeats.repeat; cost++)
        for (uint32_t run = 1; wants_run(&repeats, run, trial->costs[cost]); run++) {
            tr_timing timing = {0};
            const tr_status status = device->backend->run(device->self, output, &timing, err);
            trial->failed_slice = timing.failed_slice;
            TR_TRY(status);
            trial->report = timing.report;
            TR_TRY(tr_problem_check(problem, output, err));
            /* A running mean stays exact when every run takes the same time. */
            trial->costs[cost] += (timing.seconds - trial->costs[cost]) / run;
        }
    trial->cost_count = repeats.repeat;
    if (repeats.repeat > 2) {
        qsort(trial->costs, repeats.repeat, sizeof *trial->costs, compare_costs);
        trial->cost_count -= 2;
        memmove(trial->costs, trial->costs + 1, trial->cost_count * sizeof *trial->costs);
    }
    *err = (tr_error){""};
    return TR_OK;
}

void tr_trial_run(const tr_device *device, const tr_task *task, const tr_problem *problem,
                  const tr_config *config, tr_repeats repeats, tr_tensor *output, tr_trial *trial) {
    const double start = tr_clock_steady();
    *trial = (tr_trial){.index = tr_space_index(&task->space, config)};
    const tr_status status =
        measure(device, problem, config, repeats_for(&task->target, repeats), output, trial);
    trial->error_number = error_number_of(status);
    trial->link_lost = status == TR_ERR_LINK;
    trial->wall_seconds = tr_clock_steady() - start;
}

double tr_trial_seconds(const tr_trial *trial) {
    double mean = 0;
    for (uint32_t i = 0; i < trial->cost_count; i++)
        mean += (trial->costs[i] - mean) / (i + 1);
    return mean;
}
