#include "tuner/verify/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tuner/measure/message.h"
#include "tuner/verify/verify.h"

enum { STUCK_SECONDS = 10 };

/* The timer counts only this process's own processor time, so neither a busy host nor Verilator can
 * make it run out. Its signal ends the process. */
static void restart_timer(void *context) {
    (void)context;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = STUCK_SECONDS}, NULL);
}

/* Ctrl-C does not reach this process group, in which Verilator may be building a model for a
 * waveform. */
static void end_group(int number) {
    (void)number;
    kill(-getpid(), SIGKILL);
    raise(SIGKILL); /* It may have been started without a group of its own. */
}

static cJSON *await_message(int socket, tr_buffer *received) {
    cJSON *message = tr_message_take(received);
    while (!message && tr_message_receive(socket, received))
        message = tr_message_take(received);
    return message;
}

static cJSON *answer(tr_verify_session *session, tr_verify_setting *setting, const cJSON *job) {
    tr_check_result result;
    setting->spec.seed = tr_json_get_count(job, "seed");
    restart_timer(NULL);
    tr_verify_session_run(session, setting,
                          (uint32_t)(tr_json_get_count(job, "stage") % TR_VERIFY_STAGE_COUNT),
                          (uint32_t)tr_json_get_count(job, "index"),
                          cJSON_IsTrue(tr_json_get(job, "diagnoses")), &result);
    cJSON *reply = cJSON_CreateObject();
    tr_json_add_count(reply, "status", result.status);
    cJSON_AddStringToObject(reply, "error", result.error.text);
    cJSON_AddStringToObject(reply, "name", result.name);
    tr_json_add_count(reply, "cycles", result.cycles);
    tr_json_add_count(reply, "predicted_cycles", result.predicted_cycles);
    if (result.finding) cJSON_AddItemToObject(reply, "finding", result.finding);
    return reply;
}

/* The first message has the setting, and each later one a check. */
void tr_verify_serve(int socket, const tr_notes *notes) {
    signal(SIGHUP, end_group);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    signal(SIGVTALRM, SIG_DFL);
    tr_buffer received = {0};
    tr_verify_session *session = calloc(1, sizeof *session);
    cJSON *first = await_message(socket, &received);
    tr_verify_setting setting = {.vectors = tr_json_get_text(first, "vectors"),
                                 .failures = cJSON_GetStringValue(tr_json_get(first, "failures")),
                                 .without_wave = cJSON_IsTrue(tr_json_get(first, "without_wave")),
                                 .slowest = tr_json_get_number(first, "slowest"),
                                 .deadline = tr_json_get_number(first, "deadline")};
    if (session && !tr_device_spec_from_json(tr_json_get(first, "device"), &setting.spec, NULL)) {
        session->notes = notes;
        setting.spec.poller.call = restart_timer;
        for (cJSON *job; (job = await_message(socket, &received)); cJSON_Delete(job))
            tr_message_send(socket, answer(session, &setting, job));
        tr_verify_session_close(session);
    }
    free(session);
    cJSON_Delete(first);
    tr_buffer_free(&received);
}

static tr_status start(tr_verify_worker *worker, const tr_verify_setting *setting, tr_error *err) {
    TR_TRY(tr_process_start(worker->command, &worker->process, err));
    tr_buffer_truncate(&worker->received, 0);
    cJSON *first = cJSON_CreateObject();
    cJSON_AddItemToObject(first, "device", tr_device_spec_to_json(&setting->spec));
    cJSON_AddStringToObject(first, "vectors", setting->vectors);
    cJSON_AddNumberToObject(first, "slowest", setting->slowest);
    cJSON_AddNumberToObject(first, "deadline", setting->deadline);
    cJSON_AddBoolToObject(first, "without_wave", setting->without_wave);
    if (setting->failures) cJSON_AddStringToObject(first, "failures", setting->failures);
    tr_message_send(worker->process.channel, first);
    return TR_OK;
}

static void explain_death(tr_verify_worker *worker, uint32_t index, tr_check_result *result) {
    siginfo_t info = {0};
    tr_error ending;
    waitid(P_PID, (id_t)worker->process.pid, &info, WEXITED | WNOWAIT);
    tr_process_stop(&worker->process, &ending);
    snprintf(result->name, sizeof result->name, "check %u", index + 1);
    if (info.si_code == CLD_KILLED && info.si_status == SIGVTALRM)
        result->status = TR_FAIL(&result->error, TR_ERR_TIMEOUT,
                                 "the model's clock has stood still for %d s of processor time; "
                                 "look for an endless loop in the RTL",
                                 STUCK_SECONDS);
    else
        result->status =
            TR_FAIL(&result->error, TR_ERR_DEVICE, "the model crashed (%s)", ending.text);
}

void tr_verify_worker_run(tr_verify_worker *worker, const tr_verify_setting *setting,
                          uint32_t stage, uint32_t index, bool diagnoses, tr_check_result *result) {
    *result = (tr_check_result){0};
    if (!worker->process.pid) result->status = start(worker, setting, &result->error);
    if (result->status) return;
    cJSON *job = cJSON_CreateObject();
    tr_json_add_count(job, "seed", setting->spec.seed);
    tr_json_add_count(job, "stage", stage);
    tr_json_add_count(job, "index", index);
    cJSON_AddBoolToObject(job, "diagnoses", diagnoses);
    tr_message_send(worker->process.channel, job);
    cJSON *reply = await_message(worker->process.channel, &worker->received);
    if (!reply) {
        explain_death(worker, index, result);
        return;
    }
    result->status = (tr_status)tr_json_get_count(reply, "status");
    tr_error_set(&result->error, "%s", tr_json_get_text(reply, "error"));
    snprintf(result->name, sizeof result->name, "%s", tr_json_get_text(reply, "name"));
    result->cycles = tr_json_get_count(reply, "cycles");
    result->predicted_cycles = tr_json_get_count(reply, "predicted_cycles");
    result->finding = cJSON_DetachItemFromObject(reply, "finding");
    cJSON_Delete(reply);
}

void tr_verify_worker_close(tr_verify_worker *worker) {
    if (worker->process.pid) {
        shutdown(worker->process.channel, SHUT_WR);
        while (tr_message_receive(worker->process.channel, &worker->received))
            tr_buffer_truncate(&worker->received, 0);
    }
    tr_process_stop(&worker->process, NULL);
    tr_buffer_free(&worker->received);
}
