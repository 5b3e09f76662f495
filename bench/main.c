#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/process.h"
#include "bench/bench.h"
#include "tuner/measure/trial.h"
#include "tuner/resolve/workloads.h"

static uint32_t missed;

static void print_number(double value) {
    if (isnan(value))
        printf(" %12s", "");
    else
        printf(value >= 1000 || value == floor(value) ? " %12.0f" : " %12.3f", value);
}

void bench_heading(const char *title, const char *peer) {
    printf("\n%-58s %12s %12s %12s\n", title, "ours", peer, "target");
}

void bench_row(const char *what, double ours, double peer, bench_goal goal, double target) {
    const bool met = goal == BENCH_AT_MOST ? ours <= target : ours >= target;
    printf("  %-56s", what);
    print_number(ours);
    print_number(peer);
    print_number(target);
    puts(goal == BENCH_NO_TARGET ? "" : met ? "  met" : "  MISSED");
    fflush(stdout);
    missed += goal != BENCH_NO_TARGET && !met;
}

tr_status bench_tasks(const char *table, const tr_device_spec *spec, tr_buffer *tasks,
                      tr_error *err) {
    tr_target target;
    tr_buffer workloads = {0};
    TR_TRY(tr_target_describe(spec, &target, err));
    const tr_status status = tr_resolve_workloads(table, NULL, &workloads, err);
    for (size_t i = 0; i < TR_LENGTH(workloads, tr_workload); i++) {
        tr_task task;
        tr_task_init(&task, &target, &TR_ITEMS(workloads, tr_workload)[i]);
        tr_buffer_append(tasks, &task, sizeof task);
    }
    tr_buffer_free(&workloads);
    return status ? status : tr_buffer_status(tasks, err);
}

tr_status bench_run(tr_device *device, const tr_task *task, const tr_config *config,
                    tr_run_report *report, tr_error *err) {
    tr_problem problem = {0};
    tr_status status = tr_problem_make(&task->workload, 204, NULL, &problem, err);
    tr_tensor output = *tr_problem_output(&problem);
    output.data = NULL;
    if (!status) status = tr_tensor_allocate(&output, err);
    if (!status) status = tr_device_load(device, task, problem.tensors, err);
    if (!status) {
        tr_trial trial;
        tr_trial_run(device, task, &problem, config, (tr_repeats){0}, &output, &trial);
        *report = trial.report;
        if (trial.error_number)
            status = TR_FAIL(err, TR_ERR_MISMATCH, "%s: %s", task->workload.name, trial.error.text);
    }
    tr_tensor_free(&output);
    tr_problem_free(&problem);
    return status;
}

tr_status bench_command(const char *const command[], const char *folder, tr_error *err) {
    tr_buffer output = {0};
    bool succeeded;
    tr_status status = tr_process_run(command, folder, &output, &succeeded, err);
    if (!status && !succeeded)
        status = TR_FAIL(err, TR_ERR_SYSTEM, "%s: %s", command[0], tr_buffer_text(&output));
    tr_buffer_free(&output);
    return status;
}

tr_status bench_in_folder(tr_status (*measure)(const char *folder, tr_error *err), tr_error *err) {
    char folder[] = "/tmp/tilerig-bench-XXXXXX";
    if (!mkdtemp(folder)) return TR_FAIL(err, TR_ERR_SYSTEM, "cannot make %s", folder);
    const tr_status status = measure(folder, err);
    tr_folder_remove(folder);
    return status;
}

tr_status bench_read_peak(const char *folder, double *megabytes, tr_error *err) {
    tr_path path;
    TR_TRY(tr_path_format(&path, err, "%s/peak", folder));
    tr_buffer text = {0};
    const tr_status status = tr_file_read(path.text, 100, &text, err);
    *megabytes = strtod(tr_buffer_text(&text), NULL) * 1024 / 1e6;
    tr_buffer_free(&text);
    return status;
}

double bench_children_seconds(void) {
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        tr_status (*run)(tr_error *err);
    } sections[] = {
        {"cycles", bench_cycles},
        {"networks", bench_networks},
        {"runtime", bench_runtime},
        {"simulators", bench_simulators},
        {"verify", bench_verify},
        {"model", bench_model},
        {"tuning", bench_tuning},
        {"search", bench_search},
        {"cpu", bench_cpu},
        {"cpu-networks", bench_cpu_networks},
        {"gpu", bench_gpu},
        {"farm", bench_farm},
#if TILERIG_REPORT
        {"report", bench_report},
#endif
#if TILERIG_STUDIES
        {"sweep", bench_sweep},
#endif
#if TILERIG_LOGTOOL
        {"records", bench_records},
#endif
#if TILERIG_SEISMIC
        {"seismic", bench_seismic},
        {"modules", bench_modules},
        {"volumes", bench_volumes},
#endif
#if TILERIG_REPORT && TILERIG_STUDIES && TILERIG_LOGTOOL && TILERIG_SEISMIC
        {"limits", bench_limits},
#endif
    };
    uint32_t ran = 0;
    for (size_t i = 0; i < TR_COUNT(sections); i++) {
        bool wanted = argc == 1;
        for (int arg = 1; arg < argc; arg++)
            wanted = wanted || strcmp(argv[arg], sections[i].name) == 0;
        tr_error err;
        ran += wanted;
        if (!wanted || sections[i].run(&err) == TR_OK) continue;
        fprintf(stderr, "error: %s: %s\n", sections[i].name, err.text);
        return 1;
    }
    if (ran == 0 || ran < (uint32_t)argc - 1) {
        fprintf(stderr, "usage: ./dev bench [SECTION...], of:");
        for (size_t i = 0; i < TR_COUNT(sections); i++)
            fprintf(stderr, " %s", sections[i].name);
        fputc('\n', stderr);
        return 2;
    }
    printf("\n%u targets missed\n", missed);
    return missed > 0;
}
