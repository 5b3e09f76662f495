#include "tuner/selftest/board_test.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "tuner/selftest/causes.h"
#include "tuner/selftest/stages.h"

static void add_repeat(const tr_stage_run *self) {
    const tr_device_spec *spec = &self->test->device.spec;
    tr_buffer command = {0};
    tr_buffer_printf(&command, "tilerig board test");
    if (self->test->board) tr_text_add_shell_word(&command, tr_board_operand(self->test->board));
    tr_text_add_shell_option(&command, "-d", spec->uri);
    tr_text_add_shell_option(&command, "--hw", self->test->hw_option);
    tr_text_add_shell_option(&command, "--rtl", spec->rtl_folder);
    if (spec->stall_percent) tr_buffer_printf(&command, " --back-pressure %u", spec->stall_percent);
    tr_buffer_printf(&command, "%s%s --seed %" PRIu64 " --streams 1",
                     spec->portable ? " --portable" : "", self->test->quick ? " --quick" : "",
                     self->failing_seed);
    cJSON_AddStringToObject(self->row, "repeat", tr_buffer_text(&command));
    tr_buffer_free(&command);
}

static const char *const *choose_causes(const tr_stage_run *self, tr_status status) {
    if (status == TR_ERR_SYSTEM) return NULL; /* The host has failed, and the message says how. */
    if (!self->driver->exclusive) return tr_causes_own_rtl;
    const bool was_linked = self->driver->find && self->test->is_identified;
    return status == TR_ERR_LINK && was_linked ? tr_causes_lost_link : self->causes;
}

static void add_failure(const tr_stage_run *self, tr_status status, const char *text) {
    const char *uri = self->test->device.spec.uri;
    const size_t length = strlen(uri); /* The row names the device already. */
    if (strncmp(text, uri, length) == 0 && strncmp(text + length, ": ", 2) == 0) text += length + 2;
    cJSON_AddStringToObject(self->row, "error", text);
    cJSON *causes = cJSON_AddArrayToObject(self->row, "causes");
    for (const char *const *cause = choose_causes(self, status); cause && *cause; cause++)
        cJSON_AddItemToArray(causes, cJSON_CreateString(*cause));
    add_repeat(self);
}

static uint64_t count_retries(const tr_stage_run *self) {
    return self->closed_retries + tr_port_retries(&self->port);
}

static tr_status run_stage(tr_stage_run *self, const tr_test_stage *stage, tr_error *err) {
    tr_board_test *test = self->test;
    const tr_device_spec *spec = &test->device.spec;
    const double start = tr_clock_steady();
    const uint64_t retries_before = count_retries(self);
    self->row = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(test->rows, self->row)) return TR_NO_MEMORY(err);
    cJSON_AddStringToObject(self->row, "device", spec->uri);
    cJSON *board = cJSON_AddStringToObject(self->row, "board", "");
    cJSON_AddStringToObject(self->row, "test", stage->name);
    tr_buffer_truncate(&self->detail, 0);
    tr_note(test->progress, "%s", stage->name);
    const tr_status status = stage->run(self, err);
    if (tr_poll_interrupt(spec->poller, spec->interrupted))
        return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
    if (status == TR_ERR_INPUT || status == TR_ERR_INTERRUPTED) return status;
    const uint64_t retries = count_retries(self) - retries_before;
    if (retries) tr_buffer_printf(&self->detail, "; %" PRIu64 " frames were sent again", retries);
    if (board && test->is_identified) cJSON_SetValuestring(board, test->device.target.board);
    test->has_failed = status != TR_OK;
    cJSON_AddBoolToObject(self->row, "ok", !status);
    if (status)
        add_failure(self, status, err->text);
    else
        cJSON_AddStringToObject(self->row, "detail", tr_buffer_text(&self->detail));
    if (self->driver->describe) tr_json_add_count(self->row, "retries", retries);
    cJSON_AddNumberToObject(self->row, "host_seconds",
                            round((tr_clock_steady() - start) * 1e3) / 1e3);
    test->show(test->context, self->row);
    return TR_OK;
}

tr_status tr_board_test_run(tr_board_test *test, tr_error *err) {
    tr_stage_run self = {test, .failing_seed = test->device.spec.seed};
    if (!(test->rows = cJSON_CreateArray())) return TR_NO_MEMORY(err);
    tr_error why;
    tr_status status = tr_port_driver_find(test->device.spec.uri, &self.driver, &why);
    for (size_t i = 0; !status && !test->has_failed && i < TR_TEST_STAGE_COUNT; i++)
        status = run_stage(&self, &tr_test_stages[i], &why);
    tr_port_close(&self.port);
    tr_buffer_free(&self.detail);
    return status ? TR_FAIL(err, status, "%s", why.text) : TR_OK;
}
