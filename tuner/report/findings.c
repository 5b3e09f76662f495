#include "tuner/report/findings.h"

#include <stdlib.h>
#include <string.h>

const char *tr_findings_intern(tr_findings *findings, const char *text) {
    size_t number;
    findings->out_of_memory =
        findings->out_of_memory ||
        tr_map_number(&findings->string_numbers, text, strlen(text) + 1, &number, NULL);
    if (findings->out_of_memory) return "";
    if (number < TR_LENGTH(findings->strings, char *))
        return TR_ITEMS(findings->strings, char *)[number];
    char **slot = tr_buffer_extend(&findings->strings, sizeof *slot);
    if (slot && (*slot = strdup(text))) return *slot;
    findings->out_of_memory = true;
    return "";
}

static tr_status find_column(tr_findings *findings, tr_result *result, const char *path,
                             tr_error *err) {
    const uintptr_t key[] = {(uintptr_t)result->device,
                             (uintptr_t)result->fingerprint,
                             (uintptr_t)path,
                             result->portable,
                             result->tuned,
                             result->predicted};
    TR_TRY(tr_map_number(&findings->column_numbers, key, sizeof key, &result->column, err));
    const tr_result_column column = {
        result->device, result->fingerprint, path, "", result->portable,
        result->tuned,  result->predicted};
    if (result->column == TR_LENGTH(findings->columns, tr_result_column))
        tr_buffer_append(&findings->columns, &column, sizeof column);
    return tr_buffer_status(&findings->columns, err);
}

static bool says_the_same(const tr_result *a, const tr_result *b) {
    /* CSV rounds the times. */
    const bool same_time = a->seconds < b->seconds * 1.00001 && b->seconds < a->seconds * 1.00001;
    return a->run_config == b->run_config && a->slower == b->slower &&
           (a->failed ? b->failed : same_time);
}

/* A second result for a cell goes to a column of its file's own, so that a run before and a run
 * after stand side by side. Within one file or suite it goes to a further row. */
tr_status tr_findings_add_result(tr_findings *findings, const tr_result *result, tr_error *err) {
    tr_result placed = *result;
    const char *column_path = NULL;
    for (uintptr_t repeat = 0;;) {
        const uintptr_t layer[] = {(uintptr_t)placed.name, (uintptr_t)placed.shape, repeat};
        TR_TRY(tr_map_number(&findings->rows, layer, sizeof layer, &placed.row, err));
        TR_TRY(find_column(findings, &placed, column_path, err));
        const size_t cell[] = {placed.row, placed.column};
        size_t number;
        TR_TRY(tr_map_number(&findings->cells, cell, sizeof cell, &number, err));
        if (number == TR_LENGTH(findings->results, tr_result)) break;
        tr_result *held = &TR_ITEMS(findings->results, tr_result)[number];
        if (says_the_same(held, &placed)) {
            if (!held->account.cycles) held->account = placed.account;
            return TR_OK;
        }
        if (!column_path && held->path != placed.path && !*placed.run_config)
            column_path = placed.path;
        else
            repeat++;
    }
    findings->row_count = tr_map_count(&findings->rows);
    tr_buffer_append(&findings->results, &placed, sizeof placed);
    return tr_buffer_status(&findings->results, err);
}

void tr_findings_title_columns(tr_findings *findings) {
    TR_EACH (tr_result_column, column, findings->columns) {
        bool other_hardware = false, also_run = false;
        TR_EACH (const tr_result_column, other, findings->columns) {
            if (other->device != column->device) continue;
            other_hardware |= other->fingerprint != column->fingerprint;
            also_run |= !other->tuned;
        }
        tr_buffer title = {0};
        tr_buffer_printf(&title, "%s", column->device);
        if (other_hardware && *column->fingerprint)
            tr_buffer_printf(&title, ", hardware %.6s", column->fingerprint);
        if (column->portable) tr_buffer_list(&title, "portable");
        if (column->tuned && also_run) tr_buffer_list(&title, "tuned");
        if (column->path) tr_buffer_list(&title, column->path);
        if (column->predicted) tr_buffer_printf(&title, " (predicted)");
        findings->out_of_memory |= title.failed;
        column->title = tr_findings_intern(findings, tr_buffer_text(&title));
        tr_buffer_free(&title);
    }
}

const tr_result_column *tr_findings_column(const tr_findings *findings, size_t column) {
    return TR_ITEMS(findings->columns, tr_result_column) + column;
}

tr_status tr_findings_status(const tr_findings *findings, tr_error *err) {
    return findings->out_of_memory ? TR_NO_MEMORY(err) : TR_OK;
}

void tr_findings_free(tr_findings *findings) {
    TR_EACH (tr_curve, curve, findings->curves)
        tr_buffer_free(&curve->trials);
    TR_EACH (char *, string, findings->strings)
        free(*string);
    for (tr_study_kind kind = 0; kind < TR_STUDY_COUNT; kind++) {
        TR_EACH (tr_study_row, each, findings->studies[kind])
            cJSON_Delete(each->row);
        tr_buffer_free(&findings->studies[kind]);
    }
    tr_buffer *const buffers[] = {&findings->inputs, &findings->results,   &findings->columns,
                                  &findings->curves, &findings->timelines, &findings->causes,
                                  &findings->strings};
    tr_map *const maps[] = {&findings->string_numbers, &findings->rows,
                            &findings->column_numbers, &findings->cells,
                            &findings->curve_numbers,  &findings->contests,
                            &findings->cause_numbers,  &findings->seen_trials};
    for (size_t i = 0; i < TR_COUNT(buffers); i++)
        tr_buffer_free(buffers[i]);
    for (size_t i = 0; i < TR_COUNT(maps); i++)
        tr_map_free(maps[i]);
}
