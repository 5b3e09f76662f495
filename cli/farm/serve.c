#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/process.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/signals.h"
#include "cli/farm/commands.h"
#include "tuner/worker.h"

typedef struct {
    tr_serve_options options;
    pthread_t thread;
    tr_status status;
} worker;

static void *serve_on_thread(void *context) {
    worker *self = context;
    tr_error err = {""};
    self->status = tr_farm_serve(&self->options, &err);
    if (self->status) cli_say("error: %s", err.text);
    return NULL;
}

/* Each worker has its own thread, and the others go on if its device fails. */
static tr_status serve_all(worker *workers, size_t count, tr_error *err) {
    size_t started = 0;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, serve_on_thread, &workers[started]) == 0)
        started++;
    tr_status status = TR_OK;
    if (started < count) cli_say("error: only %zu of %zu workers could be started", started, count);
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (!status) status = workers[i].status;
    }
    return CLI_FAIL_REPORTED(err, status || started == count ? status : TR_ERR_SYSTEM);
}

static tr_status check_devices(const cli_args *args, const tr_device_spec *specs, tr_error *err) {
    for (size_t i = 0; i < args->device_count; i++) {
        tr_target target = {0};
        if (tr_farm_key_of(specs[i].uri))
            return TR_FAIL(err, TR_ERR_INPUT,
                           "a worker offers a device of its own machine, not a farm");
        if (args->number[OPT_JOBS] > 1) TR_TRY(tr_target_describe(&specs[i], &target, err));
        if (target.exclusive)
            return TR_FAIL(err, TR_ERR_INPUT, "%s runs one job at a time; leave -j out",
                           specs[i].uri);
    }
    return TR_OK;
}

static tr_status serve(const cli_args *args, tr_error *err) {
    if (!args->text[OPT_KEY])
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig farm serve %s", cli_farm_serve.usage);
    tr_hw hw;
    tr_path program;
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(tr_farm_check_key(args->text[OPT_KEY], err));
    TR_TRY(cli_read_hw(args, &hw, err));
    TR_TRY(cli_device_specs(args, &hw, specs, err));
    TR_TRY(check_devices(args, specs, err));
    TR_TRY(tr_process_own_path(&program, err));
    const char *const command[] = {program.text, TR_WORKER_COMMAND, NULL};
    const size_t count =
        args->device_count * (args->text[OPT_JOBS] ? (size_t)args->number[OPT_JOBS] : 1);
    assert(count > 0);
    worker *workers = calloc(count, sizeof *workers);
    if (!workers) return TR_NO_MEMORY(err);
    setenv("OPENBLAS_NUM_THREADS", "1", false); /* Its idle threads would disturb the timing. */
    for (size_t i = 0; i < count; i++)
        workers[i].options = (tr_serve_options){.access = cli_farm_access(args),
                                                .key = args->text[OPT_KEY],
                                                .command = command,
                                                .device = specs[i % args->device_count],
                                                .interrupted = cli_catch_signals(),
                                                .notes = args->text[OPT_QUIET] ? NULL : &cli_notes};
    const tr_status status = serve_all(workers, count, err);
    free(workers);
    return status;
}

const cli_command cli_farm_serve = {
    .name = "farm serve",
    .usage = "-d DEVICE --key KEY",
    .summary = "Offers devices of this machine to a farm",
    .details = "Runs the jobs of `tune` and `run` with -d farm:KEY until it is stopped. Each -d is "
               "one worker,\n"
               "or -j of them. All workers of a key must have the same hardware and version.",
    .example = "-d ftdi --key ulx3s --server nats://lab-server",
    .options = {RTL_OPTIONS, OPT_KEY, FARM_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_PORTABLE, OPT_SEED, OPT_JOBS, OPT_THREADS, OPT_QUIET},
    .device_help =
        "rtl (default), sim, " CLI_BOARD_DEVICES ", " CLI_PROCESSOR_DEVICES "; repeatable",
    .run = serve};
