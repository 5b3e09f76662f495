#include "driver/cpu/cost.h"

#include <math.h>

/* Round figures for a recent core, in cycles and in bytes a cycle. */
static const double CLOCK_HZ = 3e9;
static const double LOAD = 0.5, LOOP = 0.5, FUSED_LATENCY = 4;
static const double TILE = 25, RUN = 4, CALL = 20, JOB = 100, FORK = 1500;
static const double L2_RATE = 64, L3_RATE = 24, MEMORY_RATE = 5, L3_BYTES = 12e6;

typedef struct {
    double tile_pixels;                               /* On average. */
    double tiles;                                     /* Register tiles, each over all its depth. */
    double stagings;                                  /* Of one block for one bundle. */
    double panel_bytes;                               /* What should stay in L1, */
    double block_bytes;                               /* and in L2. */
    double multiplying, finishing, staging, fetching; /* Cycles of all threads. */
    double balance; /* The mean thread's jobs over the busiest one's. */
} estimate;

static double pixels_of(const tr_cpu_plan *plan) {
    return (double)plan->extent[TR_CPU_IMAGES] * plan->extent[TR_CPU_ROWS] *
           plan->extent[TR_CPU_COLUMNS] * plan->phases[TR_HEIGHT].count *
           plan->phases[TR_WIDTH].count;
}

static double step_cycles(const tr_cpu_plan *plan, double pixels, double vectors) {
    const tr_cpu_kernel *kernel = plan->kernel;
    const bool widens = plan->nest.form == TR_CPU_BYTES && !kernel->quads;
    const double each = plan->step_terms == 4 ? kernel->cycles_a_quad : kernel->cycles_a_step;
    const double arithmetic = (pixels + (widens ? 0.6 : 0)) * vectors * each;
    const double loads =
        LOAD * (vectors + pixels * (plan->nest.form == TR_CPU_LANES ? vectors : 1));
    const double bound = fmax(fmax(arithmetic, loads), kernel->quads ? FUSED_LATENCY : 1);
    return bound + 0.1 * loads + LOOP;
}

/* The share of a working set that a cache loses between two passes over it. */
static double missed(double bytes, double cache) {
    return fmin(fmax(bytes / cache - 0.6, 0), 1);
}

static double fetch_cycles(const tr_cpu_traits *traits, const tr_cpu_plan *plan, estimate *self) {
    const tr_cpu_nest *nest = &plan->nest;
    const double weights = (double)plan->weight_bytes, staged = (double)plan->staged_bytes;
    const double lane_bytes = (double)plan->step_weight_bytes * plan->panel_width;
    const double sums = 4.0 * (double)plan->sums_point_stride * plan->points;
    const double phases = (double)plan->phases[TR_HEIGHT].count * plan->phases[TR_WIDTH].count;
    const double block_weights = weights / phases / plan->channel_blocks;
    const double weight_reads = self->tiles * plan->steps * lane_bytes;
    const double panel_passes = (double)plan->pixel_blocks * plan->bundles * plan->bundle_panels;
    const double far_rate = weights > L3_BYTES ? MEMORY_RATE : L3_RATE;
    self->panel_bytes = nest->inputs_stay ? block_weights : nest->block_steps * lane_bytes;
    self->block_bytes = staged + sums + (nest->channels_outer ? block_weights : weights / phases);

    const double near = weight_reads * missed(self->panel_bytes, traits->l1_bytes) +
                        panel_passes * (staged + 2 * sums) *
                            missed(staged + sums + self->panel_bytes, traits->l1_bytes);
    const double far_weights =
        weight_reads * missed(self->panel_bytes + staged, traits->l2_bytes) +
        weights / phases * plan->pixel_blocks * missed(self->block_bytes, traits->l2_bytes);
    const double far_inputs =
        panel_passes * (staged + sums) * missed(staged + sums, traits->l2_bytes);
    const bool prefetches = nest->form == TR_CPU_SHORTS && !nest->inputs_stay;
    return near / L2_RATE / 2 + far_weights / far_rate / (prefetches ? 2 : 1) +
           far_inputs / L3_RATE;
}

static estimate estimate_tiled(const tr_cpu_traits *traits, const tr_cpu_plan *plan) {
    const tr_cpu_nest *nest = &plan->nest;
    const double pixels = pixels_of(plan), block = pixels / plan->pixel_blocks;
    const double panels = (double)plan->bundles * plan->bundle_panels, lanes = plan->kernel->lanes;
    const double vectors = plan->padded_outputs / lanes / plan->bundle_panels;
    const double operation = plan->kernel->cycles_a_step / 2;
    const bool winograd = tr_cpu_is_winograd(nest->algorithm);
    const bool restages = nest->channels_outer || plan->pixel_blocks < nest->threads;
    estimate self = {.tile_pixels = block / ceil(block / nest->tile_pixels)};
    self.tiles = pixels / self.tile_pixels * panels * plan->points;
    self.stagings =
        plan->pixel_blocks * fmax(plan->bundles, !restages              ? 1
                                                 : nest->channels_outer ? plan->channel_blocks
                                                                        : nest->threads);

    const double sums = self.tile_pixels * vectors;
    const double runs = winograd ? 1 : plan->phases[TR_HEIGHT].most_taps;
    const double calls = nest->inputs_stay
                             ? self.tiles
                             : panels * plan->pixel_blocks * plan->points * plan->depth_blocks;
    self.multiplying = self.tiles * (plan->steps * step_cycles(plan, self.tile_pixels, vectors) +
                                     plan->depth_blocks * (TILE + sums) + runs * RUN) +
                       calls * CALL;
    self.finishing = self.tiles * sums * operation *
                     (nest->algorithm == TR_CPU_WINOGRAD_4X4 ? 12
                      : winograd                             ? 6
                                                             : 5);
    self.staging = self.stagings * (double)plan->staged_bytes / (4 * lanes) * operation *
                   (nest->algorithm == TR_CPU_WINOGRAD_4X4 ? 16
                    : winograd                             ? 10
                                                           : 6);
    self.fetching = fetch_cycles(traits, plan, &self);
    return self;
}

static estimate estimate_dot(const tr_cpu_traits *traits, const tr_cpu_plan *plan) {
    const double outputs = pixels_of(plan) * plan->out_channels, terms = outputs * plan->steps;
    const double calls = outputs * plan->phases[TR_HEIGHT].most_taps *
                         (plan->bundles > 1 ? plan->phases[TR_WIDTH].most_taps : 1);
    const double weights =
        (double)plan->weight_bytes / (plan->nest.channels_outer ? plan->channel_blocks : 1);
    return (estimate){.tile_pixels = 1,
                      .tiles = outputs,
                      .panel_bytes = weights,
                      .block_bytes = weights,
                      .multiplying = terms / plan->kernel->lanes * plan->kernel->cycles_a_step * 2 +
                                     calls * (CALL + plan->tap_steps % (2 * plan->kernel->lanes)),
                      .finishing = outputs * TILE,
                      .fetching = terms * missed(weights, traits->l2_bytes) /
                                  (weights > L3_BYTES ? MEMORY_RATE : L3_RATE)};
}

static estimate estimate_plan(const tr_cpu_traits *traits, const tr_cpu_plan *plan) {
    estimate self =
        (plan->nest.algorithm == TR_CPU_DOT ? estimate_dot : estimate_tiled)(traits, plan);
    const double share = (double)plan->pixel_blocks * plan->channel_blocks / plan->nest.threads;
    /* Threads never keep quite the same pace, so one ends up waiting for a part of a job. */
    self.balance = share / (ceil(share) + (plan->nest.threads > 1 ? 0.1 : 0));
    return self;
}

static double cycles_of(const tr_cpu_plan *plan, const estimate *self) {
    const double all = self->multiplying + self->finishing + self->staging + self->fetching +
                       JOB * plan->pixel_blocks * plan->channel_blocks;
    return all / plan->nest.threads / self->balance + FORK * log2(plan->nest.threads);
}

double tr_cpu_guess_seconds(const tr_cpu_traits *traits, const tr_cpu_plan *plan) {
    const estimate self = estimate_plan(traits, plan);
    return cycles_of(plan, &self) / CLOCK_HZ;
}

void tr_cpu_features(const tr_cpu_traits *traits, const tr_cpu_plan *plan,
                     float values[TR_CPU_FEATURE_COUNT]) {
    const tr_cpu_nest *nest = &plan->nest;
    const estimate self = estimate_plan(traits, plan);
    const double macs = (double)plan->batch * plan->out_channels * plan->group_inputs *
                        plan->axes[TR_HEIGHT].out_size * plan->phases[TR_HEIGHT].most_taps *
                        plan->axes[TR_WIDTH].out_size * plan->phases[TR_WIDTH].most_taps;
    const double all[] = {
        cycles_of(plan, &self) / macs,
        self.multiplying / macs,
        self.finishing / macs,
        self.staging / macs,
        self.fetching / macs,
        nest->algorithm,
        (double)plan->step_weight_bytes / plan->step_terms,
        self.tile_pixels,
        nest->tile_vectors,
        self.tile_pixels * nest->tile_vectors,
        (double)plan->out_channels / plan->bundles / plan->bundle_panels / plan->panel_width,
        plan->block_size / self.tile_pixels,
        nest->block_steps,
        plan->depth_blocks,
        self.panel_bytes / traits->l1_bytes,
        (double)plan->staged_bytes / traits->l1_bytes,
        self.block_bytes / traits->l2_bytes,
        (double)plan->weight_bytes / traits->l2_bytes,
        self.stagings / plan->pixel_blocks / plan->bundles,
        nest->channels_outer,
        nest->inputs_stay,
        nest->threads,
        self.balance,
        (double)plan->pixel_blocks * plan->channel_blocks / nest->threads,
    };
    _Static_assert(TR_COUNT(all) == TR_CPU_FEATURE_COUNT, "every feature is listed");
    for (size_t i = 0; i < TR_COUNT(all); i++)
        values[i] = (float)all[i];
}
