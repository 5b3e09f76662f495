#include "tests/support/check.h"

#include <unistd.h>

#include "base/file.h"
#include "base/process.h"

tr_error err;

enum { EXIT_SKIPPED = 77 };

typedef struct {
    const char *name;
    CMUnitTestFunction function;
    void *state;
} added_test;

static tr_buffer tests, kept, remarks;
static size_t finished_tests;
static char scratch[PATH_MAX];

void fail_at(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

const char *find_at(const char *file, int line, const char *text, const char *part) {
    const char *found = strstr(text, part);
    if (!found) fail_at(file, line, "\"%s\" is not in:\n%.2000s", part, text);
    return found;
}

void *keep(void *memory) {
    require(memory);
    tr_buffer_append(&kept, &memory, sizeof memory);
    return memory;
}

static int enter_scratch(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/tilerig-test-XXXXXX", parent ? parent : "/tmp");
    return !mkdtemp(scratch) || chdir(scratch) || symlink(SOURCE_ROOT "/hw", "hw") ||
           symlink(SOURCE_ROOT "/tests/vectors", "vectors");
}

static int leave_scratch(void **state) {
    (void)state;
    for (size_t i = 0; i < TR_LENGTH(kept, void *); i++)
        free(TR_ITEMS(kept, void *)[i]);
    tr_buffer_free(&kept);
    tr_buffer_free(&remarks);
    tr_folder_remove(scratch);
    return chdir("/");
}

void add_test_to(test_tier tier, const char *name, CMUnitTestFunction test, const void *state) {
    const char *chosen = getenv("TEST_TIER");
    if (chosen && strcmp(chosen, tier == LONG_TIER ? "long" : "quick") != 0) return;
    const added_test added = {name, test, (void *)state};
    tr_buffer_append(&tests, &added, sizeof added);
}

void add_test(const char *name, CMUnitTestFunction test, const void *state) {
    add_test_to(QUICK_TIER, name, test, state);
}

/* A test that fails or skips does not come back. */
static void run_and_count(void **state) {
    added_test *test = *state;
    test->function(&test->state);
    finished_tests++;
}

int run_added_tests(void) {
    unsetenv("TEST_TIER"); /* A test may start a test program, which must then run in full. */
    setenv("TILERIG_CACHE", TEST_CACHE, true);
    setenv("TILERIG_LOGS", "logs", true);
    /* Most of a small model's build is Verilator's own library, which is the same for all. */
    if (tr_path_is_file("/usr/bin/ccache")) setenv("OBJCACHE", "/usr/bin/ccache", false);
    setenv("CCACHE_DIR", TEST_CACHE "/ccache", true);
    setenv("POCL_CACHE_DIR", TEST_CACHE "/pocl", true);
    setenv("TILERIG_SYSROOT", "root", true); /* No test sees this machine's FPGA or /dev/mem. */
    if (getenv("TEST_FILTER")) cmocka_set_test_filter(getenv("TEST_FILTER"));

    tr_buffer group = {0};
    const size_t count = TR_LENGTH(tests, added_test);
    for (size_t i = 0; i < count; i++) {
        added_test *test = &TR_ITEMS(tests, added_test)[i];
        const struct CMUnitTest unit = {test->name, run_and_count, enter_scratch, leave_scratch,
                                        test};
        tr_buffer_append(&group, &unit, sizeof unit);
    }
    const int failures =
        _cmocka_run_group_tests("tests", TR_ITEMS(group, struct CMUnitTest), count, NULL, NULL);
    tr_buffer_free(&group);
    if (failures) return EXIT_FAILURE;
    return finished_tests ? EXIT_SUCCESS : EXIT_SKIPPED;
}

char *format(const char *pattern, ...) {
    char *text;
    va_list args;
    va_start(args, pattern);
    const int length = vasprintf(&text, pattern, args);
    va_end(args);
    require(length >= 0);
    return keep(text);
}

char *read_text(const char *path) {
    tr_buffer text = {0};
    assert_ok(tr_file_read(path, UINT32_MAX, &text, &err));
    return keep(text.data ? text.data : strdup(""));
}

void write_text(const char *path, const char *text) {
    assert_ok(tr_file_replace(path, text, strlen(text), &err));
}

size_t count_parts(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

size_t count_lines(const char *path) {
    return tr_path_exists(path) ? count_parts(read_text(path), "\n") : 0;
}

const char *run_tool(const char *const command[], const char *folder, bool should_succeed) {
    tr_buffer output = {0};
    bool succeeded;
    assert_ok(tr_process_run(command, folder, &output, &succeeded, &err));
    const char *text = format("%s", tr_buffer_text(&output));
    tr_buffer_free(&output);
    if (succeeded != should_succeed) stop("%s ended unexpectedly:\n%s", command[0], text);
    return text;
}

void need_shared(void) {
    const char *folder = getenv("TILERIG_SHARED");
    if (!folder) folder = SOURCE_ROOT "/../shared";
    if (!tr_path_is_folder(format("%s/vta", folder))) skip();
    require(symlink(folder, "shared") == 0);
}

static void remember(void *context, const char *text) {
    (void)context;
    tr_buffer_printf(&remarks, "%s\n", text);
}

const tr_notes notes = {.say = remember};

const char *noted(void) {
    return tr_buffer_text(&remarks);
}
