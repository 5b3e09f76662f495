#include "cli/common/failures.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "driver/locate/command.h"

/* Each does all that the ones before it do. */
typedef enum { LOCATE_NONE, LOCATE_INSTRUCTION, LOCATE_CASE, LOCATE_WAVE, LOCATE_LEVELS } level;

static level level_of(const cli_args *args) {
    static const char *const names[LOCATE_LEVELS] = {"none", "instruction", "case", "wave"};
    if (!args->text[OPT_LOCATE]) return LOCATE_WAVE;
    level found = 0;
    while (found < LOCATE_LEVELS && !tr_text_same_name(args->text[OPT_LOCATE], names[found]))
        found++;
    return found;
}

tr_status cli_check_locate(const cli_args *args, tr_error *err) {
    if (level_of(args) < LOCATE_LEVELS) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "--locate is \"%.60s\", but it must be none, instruction, case or wave",
                   args->text[OPT_LOCATE]);
}

bool cli_should_locate(const cli_args *args, const tr_device_spec *spec, tr_status status) {
    return level_of(args) != LOCATE_NONE && tr_locate_applies(spec, status);
}

/* Whether an operand is the folder's small case, or lies in it. */
static bool reads_small_case(const cli_args *args, const char *folder) {
    tr_path small;
    if (tr_path_format(&small, NULL, "%s/" TR_SHRUNK_FOLDER, folder)) return false;
    for (size_t i = 0; i < args->operand_count; i++)
        if (tr_path_is_within(args->operands[i], small.text)) return true;
    return false;
}

/* Names are the user's text, so only their harmless characters reach the path. */
tr_status cli_failure_folder(const cli_args *args, tr_map *taken, const char *name,
                             const char *board, tr_path *folder, tr_error *err) {
    char harmless[200];
    snprintf(harmless, sizeof harmless, "%s", *name ? name : "case");
    for (char *at = harmless; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == harmless || !strchr("-.", *at))) *at = '_';
    const char *parent = args->text[OPT_FAILURES] ? args->text[OPT_FAILURES] : "tilerig-failures";
    tr_path first;
    TR_TRY(tr_path_format(&first, err, "%s/%s.%s", parent, harmless, board));
    size_t *uses = tr_map_put(taken, first.text, strlen(first.text), sizeof *uses);
    if (!uses) return TR_NO_MEMORY(err);
    do {
        *folder = first;
        if (++*uses > 1) TR_TRY(tr_path_format(folder, err, "%s.%zu", first.text, *uses));
    } while (reads_small_case(args, folder->text));
    return TR_OK;
}

tr_locate_request cli_locate_request(const cli_args *args, const tr_device_spec *spec,
                                     const char *folder, tr_path *storage) {
    const bool saves = level_of(args) >= LOCATE_CASE &&
                       !tr_path_format(storage, NULL, "%s/" TR_SHRUNK_FOLDER, folder);
    return (tr_locate_request){spec, .folder = saves ? storage->text : NULL,
                               .without_wave = level_of(args) < LOCATE_WAVE};
}

void cli_add_finding(tr_status status, const tr_finding *finding, const tr_error *why,
                     const tr_device_spec *spec, tr_buffer *text, cJSON *row) {
    if (status) {
        tr_buffer_printf(text, "\n  the search for the first wrong instruction failed: %s",
                         why->text);
        return;
    }
    tr_describe_with_command(finding, spec, text);
    cJSON_AddItemToObject(row, "finding", tr_finding_to_json(finding));
}
