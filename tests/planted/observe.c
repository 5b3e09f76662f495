/* Runs a case on RTL for verify.py.
 * usage: planted_observe events|bisect RTL SEED BACK_PRESSURE CASE [EARLIER_CASE]
 *
 * `events` prints what the probes report, and uses neither driver/locate nor the functional
 * simulator. `bisect` prints what the search finds without the probes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/locate/locate.h"
#include "driver/port/port_rtl.h"
#include "driver/port/replay.h"

static void print_start(void *context, uint64_t cycle, uint32_t insn, tr_stage stage,
                        const uint8_t *bytes) {
    (void)context, (void)bytes;
    printf("start %u %" PRIu64 " %s\n", insn, cycle, tr_stage_names[stage]);
}

static void print_end(void *context, const tr_timed_insn *timed) {
    (void)context;
    printf("end %u %" PRIu64 " -\n", timed->index, timed->end);
}

static void print_write(void *context, const tr_probe_write *write) {
    (void)context;
    printf("write %u %" PRIu64 " %u:%" PRIu64 ":%u:", write->insn, write->cycle, write->target,
           write->index, write->offset);
    for (uint32_t i = 0; i < write->size; i++)
        printf("%02x", write->data[i]);
    putchar('\n');
}

static tr_status print_events(const tr_device_spec *spec, const tr_case *observed,
                              const tr_case *earlier, tr_error *err) {
    tr_port port;
    tr_buffer image = {0};
    TR_TRY(tr_port_open(&tr_port_rtl, spec, NULL, &port, err));
    if (earlier) (void)tr_replay(&port, earlier, &image, &(tr_run_report){0}, NULL);
    tr_harness_observe(tr_port_harness(&port),
                       &(tr_probe_observer){print_start, print_end, print_write, NULL});
    const tr_status status = tr_replay(&port, observed, &image, &(tr_run_report){0}, err);
    tr_buffer_free(&image);
    tr_port_close(&port);
    return tr_locate_applies(spec, status) ? TR_OK : status;
}

static tr_status print_bisection(const tr_device_spec *spec, const tr_case *failed,
                                 const tr_case *earlier, tr_error *err) {
    tr_finding finding;
    TR_TRY(tr_locate(&(tr_locate_request){spec, failed, earlier, .by_bisection = true}, NULL,
                     &finding, err));
    cJSON *json = tr_finding_to_json(&finding);
    char *line = tr_json_line_print(json);
    if (line) puts(line);
    cJSON_free(line);
    cJSON_Delete(json);
    return TR_OK;
}

int main(int argc, char **argv) {
    if (argc != 6 && argc != 7) return 2;
    tr_device_spec spec = {.uri = "rtl",
                           .rtl_folder = argv[2],
                           .seed = strtoull(argv[3], NULL, 10),
                           .hw = tr_hw_default(),
                           .stall_percent = (uint32_t)strtoul(argv[4], NULL, 10)};
    tr_case found = {0}, earlier = {0};
    tr_error err;
    tr_status status = tr_case_read(argv[5], &spec.hw, &found, &err);
    if (!status && argv[6]) status = tr_case_read(argv[6], &spec.hw, &earlier, &err);
    spec.hw = found.isa.hw;
    if (!status)
        status = (strcmp(argv[1], "bisect") == 0 ? print_bisection : print_events)(
            &spec, &found, argv[6] ? &earlier : NULL, &err);
    if (status) fprintf(stderr, "%s\n", err.text);
    tr_case_free(&found);
    tr_case_free(&earlier);
    return status != TR_OK;
}
