/* A line of a coverage.dat reads C 'NAME' COUNT. NAME is a list of keys and values, with the byte 1
 * before each key and the byte 2 before each value. */
#include "sim/verilator/coverage.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/file.h"
#include "base/text.h"

enum { MAX_FILE_BYTES = 1 << 30, MAX_LINE_NUMBER = 1 << 24 };

/* A line counts as covered only if every block and branch on it ran. */
typedef enum { NO_CODE, COVERED, MISSED } line_state;

typedef struct {
    char name[256];
    tr_buffer lines; /* A line_state in a byte for each. */
    uint64_t toggles, toggled;
} source;

static tr_status add_text(tr_coverage *coverage, char *text, const char *path, bool only_blocks,
                          tr_error *err) {
    size_t points = 0;
    for (char *line; (line = tr_text_split(&text, '\n'));) {
        char *end = strrchr(line, '\'');
        if (strncmp(line, "C '", 3) != 0 || end < line + 3) continue;
        const char *name = line + 3;
        const size_t size = (size_t)(end - name) + 1;
        *end = '\0';
        if (!tr_map_has(&coverage->counts, name, size))
            TR_TRY(tr_buffer_add(&coverage->points, name, size, err));
        uint64_t *count = tr_map_put(&coverage->counts, name, size, sizeof *count);
        if (!count) return TR_NO_MEMORY(err);
        if (!only_blocks || strstr(name, "\1o\2block\1"))
            *count = tr_add(*count, strtoull(end + 1, NULL, 10));
        points++;
    }
    return points ? TR_OK : TR_FAIL(err, TR_ERR_SYSTEM, "the model wrote no coverage to %s", path);
}

tr_status tr_coverage_add_folder(tr_coverage *coverage, const char *folder, tr_error *err) {
    DIR *listing = opendir(folder);
    if (!listing) return TR_FILE_FAIL(err, TR_ERR_SYSTEM, "read", folder);
    tr_status status = TR_OK;
    for (const struct dirent *found; !status && (found = readdir(listing));) {
        if (*found->d_name == '.') continue;
        const bool of_start =
            strncmp(found->d_name, TR_COVERAGE_OF_START, strlen(TR_COVERAGE_OF_START)) == 0;
        tr_path path;
        tr_buffer text = {0};
        status = tr_path_format(&path, err, "%s/%s", folder, found->d_name);
        if (!status) status = tr_file_read(path.text, MAX_FILE_BYTES, &text, err);
        if (!status) status = add_text(coverage, text.data, path.text, of_start, err);
        tr_buffer_free(&text);
    }
    closedir(listing);
    return status;
}

/* NULL after the last point, and the first for NULL. */
static const char *next_point(const tr_coverage *coverage, const char *point) {
    const size_t at = point ? (size_t)(point - coverage->points.data) + strlen(point) + 1 : 0;
    return at < coverage->points.size ? coverage->points.data + at : NULL;
}

static uint64_t count_of(const tr_coverage *coverage, const char *point) {
    const uint64_t *count = tr_map_get(&coverage->counts, point, strlen(point) + 1, sizeof *count);
    return count ? *count : 0;
}

tr_status tr_coverage_write(const tr_coverage *coverage, const char *path, tr_error *err) {
    tr_buffer text = {0};
    tr_buffer_printf(&text, "# SystemC::Coverage-3\n");
    for (const char *point = NULL; (point = next_point(coverage, point));)
        tr_buffer_printf(&text, "C '%s' %" PRIu64 "\n", point, count_of(coverage, point));
    return tr_file_save(path, &text, err);
}

/* Gives the key's value, which ends at a byte 1 or a NUL; "" if there is none. */
static const char *value_of(const char *point, const char *key) {
    char pattern[16];
    const int length = snprintf(pattern, sizeof pattern, "\1%s\2", key);
    const char *found = strstr(point, pattern);
    return found ? found + length : "";
}

/* Points that differ only in their instance, or in its parameters, become one. */
static tr_status merge_instances(const tr_coverage *coverage, tr_coverage *merged, tr_error *err) {
    static const char *const keys[] = {"f", "l", "n", "o", "S"};
    tr_buffer text = {0};
    for (const char *point = NULL; (point = next_point(coverage, point));) {
        const char *page = value_of(point, "page");
        tr_buffer_printf(&text, "C '\1page\2%.*s", (int)strcspn(page, "/\1"), page);
        for (size_t i = 0; i < TR_COUNT(keys); i++) {
            const char *value = value_of(point, keys[i]);
            tr_buffer_printf(&text, "\1%s\2%.*s", keys[i], (int)strcspn(value, "\1"), value);
        }
        tr_buffer_printf(&text, "' %" PRIu64 "\n", count_of(coverage, point));
    }
    tr_status status = tr_buffer_status(&text, err);
    if (!status) status = add_text(merged, text.data, "its files", false, err);
    tr_buffer_free(&text);
    return status;
}

static void mark_line(source *file, unsigned long line, bool ran) {
    if (line > MAX_LINE_NUMBER) return;
    if (line >= file->lines.size && !tr_buffer_extend(&file->lines, line + 1 - file->lines.size))
        return;
    char *state = &file->lines.data[line];
    *state = ran && *state != MISSED ? COVERED : MISSED;
}

/* `list` is like "12-14,17". */
static void mark_lines(source *file, const char *list, bool ran) {
    for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        const unsigned long first = strtoul(list, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long line = first; line <= TR_MIN(last, MAX_LINE_NUMBER); line++)
            mark_line(file, line, ran);
    }
}

static tr_status sort_into_files(const tr_coverage *merged, tr_map *files, tr_error *err) {
    for (const char *point = NULL; (point = next_point(merged, point));) {
        const char *name = value_of(point, "f");
        if (strncmp(name, "./", 2) == 0) name += 2;
        const size_t length = strcspn(name, "\1");
        source *file = tr_map_put(files, name, length, sizeof *file);
        if (!file) return TR_NO_MEMORY(err);
        snprintf(file->name, sizeof file->name, "%.*s", (int)length, name);
        const bool ran = count_of(merged, point) > 0;
        if (strncmp(value_of(point, "page"), "v_toggle", strlen("v_toggle")) == 0) {
            file->toggles++;
            file->toggled += ran;
        } else {
            mark_lines(file, value_of(point, "l"), ran);
            mark_lines(file, value_of(point, "S"), ran);
        }
        TR_TRY(tr_buffer_status(&file->lines, err));
    }
    return TR_OK;
}

static void add_share(cJSON *row, const char *what, uint64_t covered, uint64_t all) {
    char key[32];
    snprintf(key, sizeof key, "%ss", what);
    tr_json_add_count(row, key, all);
    snprintf(key, sizeof key, "%ss_covered", what);
    tr_json_add_count(row, key, covered);
    snprintf(key, sizeof key, "%s_coverage", what);
    if (all) cJSON_AddNumberToObject(row, key, (double)covered / (double)all);
}

static cJSON *make_row(const source *file) {
    cJSON *row = cJSON_CreateObject(), *missed = cJSON_CreateArray();
    uint64_t lines = 0, covered = 0;
    for (size_t line = 0; line < file->lines.size; line++) {
        lines += file->lines.data[line] != NO_CODE;
        covered += file->lines.data[line] == COVERED;
        if (file->lines.data[line] == MISSED)
            cJSON_AddItemToArray(missed, cJSON_CreateNumber((double)line));
    }
    cJSON_AddStringToObject(row, "file", file->name);
    add_share(row, "line", covered, lines);
    add_share(row, "toggle", file->toggled, file->toggles);
    cJSON_AddItemToObject(row, "missed_lines", missed);
    return row;
}

static uint64_t sum(const cJSON *rows, const char *key) {
    uint64_t total = 0;
    const cJSON *row;
    cJSON_ArrayForEach(row, rows) total += tr_json_get_count(row, key);
    return total;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const source *)a)->name, ((const source *)b)->name);
}

tr_status tr_coverage_summarize(const tr_coverage *coverage, cJSON **rows, tr_error *err) {
    tr_coverage merged = {0};
    tr_map files = {0};
    tr_status status = merge_instances(coverage, &merged, err);
    if (!status) status = sort_into_files(&merged, &files, err);
    *rows = status ? NULL : cJSON_CreateArray();
    if (files.values.data)
        qsort(files.values.data, tr_map_count(&files), sizeof(source), compare_names);
    TR_EACH (source, file, files.values) {
        if (*rows) cJSON_AddItemToArray(*rows, make_row(file));
        tr_buffer_free(&file->lines);
    }
    tr_map_free(&files);
    tr_coverage_free(&merged);
    if (!*rows) return status ? status : TR_NO_MEMORY(err);
    cJSON *total = cJSON_CreateObject();
    cJSON_AddStringToObject(total, "file", "total");
    add_share(total, "line", sum(*rows, "lines_covered"), sum(*rows, "lines"));
    add_share(total, "toggle", sum(*rows, "toggles_covered"), sum(*rows, "toggles"));
    cJSON_AddItemToArray(*rows, total);
    return TR_OK;
}

void tr_coverage_free(tr_coverage *coverage) {
    tr_map_free(&coverage->counts);
    tr_buffer_free(&coverage->points);
}
