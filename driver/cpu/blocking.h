/* From a schedule, which is what the knobs say, to the loops and buffers that carry it out.
 *
 * A layer is cut into jobs, each a block of pixels by a block of panels. A panel is as many output
 * channels as a register tile is wide. Panels are numbered through all bundles, and a bundle is one
 * group, or several that are too narrow to fill a vector alone. */
#pragma once

#include "driver/cpu/host.h"
#include "driver/cpu/quantized_kernel.h"
#include "driver/workload/layer/phase.h"

/** All of a layer that its blocking depends on. */
typedef struct {
    tr_layer layer; /* For a quantised one, only the sizes are set. */
    bool quantized, weight_zero;
} tr_cpu_shape;

/** The values of the knob. A Winograd algorithm's is the side of its output tile. */
typedef enum {
    TR_CPU_DIRECT = 0,
    TR_CPU_DOT = 1,
    TR_CPU_WINOGRAD_2X2 = 2,
    TR_CPU_DEPTHWISE = 3,
    TR_CPU_WINOGRAD_4X4 = 4,
} tr_cpu_algorithm;

/** With more input channels in a group, Winograd could overflow: see winograd.c. */
enum { TR_CPU_WINOGRAD_MAX_CHANNELS = ((1 << 29) - 1) / (9 * 128 * 128) };

/** Addresses that lie a multiple of this apart share few cache sets. */
enum { TR_CPU_ALIASING = 1024 };

/** A member for each knob, in the order of the space; docs/cpu-and-gpu.md explains them. For
 * block_channels and block_depth, 0 means all. */
typedef struct {
    uint32_t algorithm, tile_pixels, tile_vectors, block_pixels, block_channels, block_depth;
    uint32_t channels_outer, inputs_stay, weight_bytes, threads;
} tr_cpu_schedule;

/** Pixels are counted along these. Winograd counts tiles instead, all along the last. */
enum { TR_CPU_IMAGES, TR_CPU_ROWS, TR_CPU_COLUMNS, TR_CPU_RANK };

/** The schedule, fitted to the layer. Schedules with equal nests give the same program. */
typedef struct {
    uint32_t algorithm, form, tile_pixels, tile_vectors;
    uint32_t block[TR_CPU_RANK], block_panels, block_steps;
    uint32_t channels_outer, inputs_stay, threads;
} tr_cpu_nest;

/** Where the parts of a thread's own memory start. */
typedef struct {
    uint64_t staged, sums, input_offsets, output_offsets, spill, spill_offsets, end;
} tr_cpu_scratch;

typedef struct {
    const tr_cpu_kernel *kernel;
    tr_cpu_nest nest;

    /* The layer. One that only mixes channels is a single row of pixels. */
    tr_axis axes[TR_AXIS_COUNT];
    tr_phases phases[TR_AXIS_COUNT];
    bool transposed, quantized;
    /* Direct: staged pixels have no gaps between them, so a row of taps is multiplied as one tap.
     * Few input channels then fill the steps. Depthwise: a row is staged as one long pixel. */
    bool joined;
    /* Depthwise: a staged word holds `step_terms` rows of one channel. The height above counts such
     * stacks of rows as its taps. These are the true kernel height and dilation. */
    uint32_t stacked_kernel, stacked_dilation;
    uint32_t batch, in_channels, out_channels, group_inputs, group_outputs;

    uint32_t bundles, bundle_groups, bundle_inputs, bundle_outputs;
    uint32_t padded_outputs; /* A bundle's, in whole vectors. */
    uint32_t panel_width, bundle_panels;

    uint32_t step_terms, step_weight_bytes; /* Of one lane. */
    uint32_t tap_steps;                     /* For one input pixel, joined row or Winograd point. */
    uint32_t steps;                         /* For an output of the phase with the most taps. */
    uint32_t points;                        /* Winograd's; otherwise 1. */

    uint32_t extent[TR_CPU_RANK], blocks[TR_CPU_RANK]; /* Of the largest phase. */
    uint32_t block_size;                               /* Pixels or tiles. */
    uint32_t pixel_blocks, channel_blocks;             /* Of all phases and bundles. */
    uint32_t depth_blocks;

    /* Inputs are staged for a block and a bundle: as [image][row][column] or [point][tile]. */
    uint64_t staged_stride[TR_CPU_RANK], staged_bytes;
    uint64_t sums_point_stride; /* In sums. */
    tr_cpu_scratch scratch;
    uint64_t weight_bytes, run_count;
} tr_cpu_blocking;

static inline bool tr_cpu_is_winograd(uint32_t algorithm) {
    return algorithm == TR_CPU_WINOGRAD_2X2 || algorithm == TR_CPU_WINOGRAD_4X4;
}

/** How many columns of the kernel count as one tap. */
static inline uint32_t tr_cpu_tap_columns(const tr_cpu_blocking *blocking) {
    const bool joined = blocking->joined && blocking->nest.algorithm == TR_CPU_DIRECT;
    return joined ? blocking->axes[TR_WIDTH].kernel : 1;
}

/** Whether the register tile is one that also rescales and finishes. */
static inline bool tr_cpu_fuses(const tr_cpu_blocking *blocking) {
    const tr_cpu_nest *nest = &blocking->nest;
    return blocking->quantized && nest->algorithm == TR_CPU_DIRECT && nest->form != TR_CPU_LANES &&
           blocking->depth_blocks == 1 &&
           blocking->kernel->quantized->fused[nest->form][nest->tile_vectors - 1].pixels ==
               nest->tile_pixels;
}

/** The layer must have weights. */
tr_cpu_shape tr_cpu_shape_of(const tr_qlayer *layer);
bool tr_cpu_is_depthwise(const tr_layer *layer);
/** Whether the depthwise algorithm can run it. */
bool tr_cpu_suits_stacking(const tr_cpu_shape *shape);
/** Whether the layer is 3x3 with stride and dilation 1. */
bool tr_cpu_suits_winograd(const tr_layer *layer);

/** TR_ERR_ILLEGAL, with the reason, if the schedule cannot run. */
tr_status tr_cpu_blocking_make(const tr_cpu_kernel *kernel, const tr_cpu_shape *shape,
                               const tr_cpu_schedule *schedule, tr_cpu_blocking *blocking,
                               tr_error *err);
/** The last step of the above: sets the strides, the scratch layout and the sizes. TR_ERR_ILLEGAL
 * if the process would outgrow three times the tensors plus 100 MB. */
tr_status tr_cpu_lay_out_memory(tr_cpu_blocking *blocking, tr_error *err);
/** The most input that is read in one go where the image has padding. */
uint64_t tr_cpu_padding_bytes(const tr_cpu_blocking *blocking);
