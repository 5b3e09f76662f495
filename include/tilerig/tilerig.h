/* tilerig's C API: open a device, run networks, run and tune layers, read logs, and run streams of
 * your own. runtime.h has the devices and the networks, and the rules that hold for every call.
 *
 * Link with `pkg-config --cflags --libs tilerig`, or CMake's tilerig::tilerig. */
#ifndef TILERIG_TILERIG_H
#define TILERIG_TILERIG_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The name of the device's hardware, such as "ulx3s", "default" or a processor's model. It is
 * UTF-8, and lasts as long as the device. */
const char *tilerig_hardware_name(const tilerig_device *device);

/** During long calls on this device, `should_stop` is asked now and then, in the calling thread. If
 * it returns nonzero, the call ends with TILERIG_INTERRUPTED, and the device stays usable. It must
 * not call tilerig. NULL removes it. */
void tilerig_set_interrupt(tilerig_device *device, int (*should_stop)(void *context),
                           void *context);

/** Writes it as a bundle, whose `path` must end in ".tilerig". A model is compiled for its device,
 * which must be an accelerator, with the configs that its log has now, and a sample from the
 * device's seed. */
tilerig_status tilerig_network_save(const tilerig_network *network, const char *path,
                                    tilerig_error *error);

/** A workload on a device, with the config that it runs with. */
typedef struct tilerig_layer tilerig_layer;

typedef enum { TILERIG_INPUT, TILERIG_WEIGHTS, TILERIG_BIAS, TILERIG_OUTPUT } tilerig_role;

/** Tensors are dense and row-major, with the shapes of the manual's tensor files. A complex one has
 * all its real parts and then all its imaginary ones. */
typedef struct {
    const char *dtype; /**< NumPy's name for it. */
    uint32_t rank, shape[4];
    size_t bytes; /**< 0 if the layer has no such tensor. */
} tilerig_tensor;

/** `workload` names one: "resnet-18.C2", "dense:in_channels=256,out_channels=128".
 * A table of one row will do too, if nothing in it has to be ignored.
 * Options: one of index, knobs and log; without any, the config is the model's choice. */
tilerig_status tilerig_layer_make(tilerig_device *device, const char *workload,
                                  const char *const *options, tilerig_layer **layer,
                                  tilerig_error *error);
tilerig_tensor tilerig_layer_tensor(const tilerig_layer *layer, tilerig_role role);
/** The config, as the option knobs takes it. It lasts until the layer is tuned or freed. */
const char *tilerig_layer_knobs(const tilerig_layer *layer);
/** Runs it once on your tensors, and checks the output against the CPU reference. A tensor that the
 * layer lacks is NULL, and so may `timing` be. A NULL `bias` adds nothing, and is refused only if
 * the workload says bias=1. On TILERIG_WRONG_RESULT, `output` is the device's.
 * On a farm it gives TILERIG_BAD_INPUT and leaves `output` alone: tensors do not travel there. */
tilerig_status tilerig_layer_run(tilerig_layer *layer, const void *input, const void *weights,
                                 const void *bias, void *output, tilerig_timing *timing,
                                 tilerig_error *error);
/** Runs, checks and times it on data generated from the device's seed, as `tilerig run` does. It
 * works on every device, farms included.
 * Options: number, repeat, min-repeat-ms. `timing` may be NULL. */
tilerig_status tilerig_layer_measure(tilerig_layer *layer, const char *const *options,
                                     tilerig_timing *timing, tilerig_error *error);
/** Tunes it as `tilerig tune` does, resuming from and adding to the log, and keeps the best config.
 * Trials run on the farm, or else in processes of the tilerig program that was installed with the
 * library.
 * Options: log (BOARD.OP.log), tuner, trials, timeout (the farm's, or 60), jobs.
 * `best` may be NULL. */
tilerig_status tilerig_layer_tune(tilerig_layer *layer, const char *const *options,
                                  tilerig_timing *best, tilerig_error *error);
/** Writes an accelerator's stream for it, with generated data and the right result, as a case
 * folder. */
tilerig_status tilerig_layer_save(const tilerig_layer *layer, const char *folder,
                                  tilerig_error *error);
void tilerig_layer_free(tilerig_layer *layer);

/** It lasts for one call of the visitor. Later releases may add members at its end. */
typedef struct {
    size_t line; /**< From 1. */
    const char *target, *task;
    const char *workload; /**< As tilerig_layer_make takes it; "" for a task that tilerig lacks. */
    const char *json;     /**< The whole record, in AutoTVM's format 0.2. */
    uint32_t error_number;
    tilerig_timing timing; /**< Only if that is 0. */
} tilerig_record;

/** Visits the records of any AutoTVM log. `damaged` gets the number of lines that are neither
 * records nor comments. It and `visit` may be NULL. */
tilerig_status tilerig_log_read(const char *path,
                                void (*visit)(void *context, const tilerig_record *record),
                                void *context, size_t *damaged, tilerig_error *error);

/** Instructions for an accelerator, and the memory that they work on. */
typedef struct tilerig_stream tilerig_stream;

/** `text` is as for `tilerig asm`. The stream is checked for deadlocks, races and bad indices. */
tilerig_status tilerig_stream_assemble(tilerig_device *device, const char *text,
                                       tilerig_stream **stream, tilerig_error *error);
/** Its memory image, to fill before a run and to read after one. It lasts as long as the stream. */
void *tilerig_stream_memory(tilerig_stream *stream, size_t *bytes);
/** `timing` may be NULL. Tokens that the stream leaves over are cleared, as by `tilerig exec`. */
tilerig_status tilerig_stream_run(tilerig_stream *stream, tilerig_timing *timing,
                                  tilerig_error *error);
/** Writes it as a case folder, with its memory as it is now. */
tilerig_status tilerig_stream_save(const tilerig_stream *stream, const char *folder,
                                   tilerig_error *error);
void tilerig_stream_free(tilerig_stream *stream);

/** A command that runs in a process of the tilerig program that was installed with the library. */
typedef struct tilerig_command tilerig_command;

typedef enum {
    TILERIG_COMMAND_ENDED,
    TILERIG_COMMAND_RUNNING, /**< No line has come yet. */
    TILERIG_COMMAND_RESULT,  /**< A line of its standard output. */
    TILERIG_COMMAND_MESSAGE  /**< A line of its standard error: progress, a note or an error. */
} tilerig_command_event;

/** `arguments` are those of the command line, ended by NULL: {"tune", "lstm", "--json", NULL}.
 * The terminal's Ctrl-C does not reach the command, but it stops if your process ends. */
tilerig_status tilerig_command_start(const char *const *arguments, tilerig_command **command,
                                     tilerig_error *error);
/** Waits up to 50 ms. `*line` is NULL, or a line without its newline that lasts until the next
 * call. */
tilerig_command_event tilerig_command_read(tilerig_command *command, const char **line);
/** Frees it, and says how it ended: exit status 1 is TILERIG_COMMAND_FAILED, and 2 is
 * TILERIG_BAD_INPUT. If it was not read to its end, it is stopped as by Ctrl-C, or killed after
 * 10 s, and the status is TILERIG_INTERRUPTED. */
tilerig_status tilerig_command_finish(tilerig_command *command, tilerig_error *error);

#ifdef __cplusplus
}
#endif

#endif
