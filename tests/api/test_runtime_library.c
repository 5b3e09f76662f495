/* libtilerig-runtime: what the file holds, what it refuses, and the manual's example on a board. */
#include <sys/stat.h>
#include <tilerig/runtime.h>

#include "tests/support/files.h"
#include "tests/support/program.h"

#define SHAPES SOURCE_ROOT "/examples/shapes.tflite"

static const char *inspect(const char *tool, const char *option) {
    return run_tool((const char *[]){tool, option, "-D", RUNTIME_LIBRARY, NULL}, NULL, true);
}

static void skip_if_sanitized(void) {
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
}

static void is_small(void **state) {
    (void)state;
    struct stat file;
    skip_if_sanitized();
    run_tool((const char *[]){"strip", "-o", "stripped.so", RUNTIME_LIBRARY, NULL}, NULL, true);
    require(stat("stripped.so", &file) == 0);
    print_message("%lld bytes\n", (long long)file.st_size);
    require(file.st_size < 300000);
}

/* ldd also lists what the libraries that it needs need in turn. */
static void needs_few_libraries(void **state) {
    (void)state;
    static const char *const allowed[] = {"libcjson.",   "libz.",    "libftdi1.", "libserialport.",
                                          "libusb-1.0.", "libudev.", "libcap.",   "libpthread.",
                                          "libm.",       "libc."};
    skip_if_sanitized();
    const char *lines = run_tool((const char *[]){"ldd", RUNTIME_LIBRARY, NULL}, NULL, true);
    size_t known = 0;
    for (size_t i = 0; i < TR_COUNT(allowed); i++)
        known += count_parts(lines, format("\t%s", allowed[i]));
    assert_contains(lines, "libftdi1");
    if (known != count_parts(lines, "\tlib")) stop("it needs other libraries:\n%s", lines);
}

static void exports_what_its_header_declares(void **state) {
    (void)state;
    const char *header = read_text(SOURCE_ROOT "/include/tilerig/runtime.h");
    char *lines = format("%s", inspect("nm", "--defined-only")), *rest;
    size_t count = 0;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *name = strrchr(line, ' ') + 1;
        if (strcmp(name, "TILERIG_0") == 0) continue;
        assert_contains(header, format("%.*s(", (int)strcspn(name, "@"), name));
        count++;
    }
    assert_int_equal(count, count_parts(header, ");"));
}

static void opens_only_boards(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_error error;
    assert_int_equal(tilerig_open("sim", NULL, &device, &error), TILERIG_BAD_INPUT);
    assert_contains(error.text, "link with libtilerig");
    assert_int_not_equal(tilerig_open("serial:.", NULL, &device, &error), TILERIG_OK);
    assert_contains(error.text, "this is not a serial port");
    put_bytes("wide.json", "{\0}\0", 4);
    assert_int_equal(tilerig_open("axi", (const char *[]){"hw=wide.json", NULL}, &device, &error),
                     TILERIG_BAD_INPUT);
    assert_contains(error.text, "save it as UTF-8");
    write_text("marked.json", "\xEF\xBB\xBF{\"LOG_BLOCK\": 99}");
    assert_int_equal(tilerig_open("axi", (const char *[]){"hw=marked.json", NULL}, &device, &error),
                     TILERIG_BAD_INPUT);
    assert_contains(error.text, "LOG_BLOCK");
    require(!device);
}

/* The supplied input shows a triangle, which is class 2. */
static void the_example_runs_a_bundle_on_a_board(void **state) {
    (void)state;
    tilerig(0, "compile " SHAPES " --hw ulx3s -o shapes.tilerig");
    tilerig(0, "compile " SHAPES " --hw icebreaker -o other.tilerig");
    write_text("use.sh", "tail -c 1024 '" SOURCE_ROOT "/examples/shapes_input.npy' >x\n"
                         "cat x x | \"$1\" shapes.tilerig\n"
                         "\"$1\" other.tilerig <x\n"
                         "\"$1\" '" SHAPES "' <x\n");
    const outcome said = tilerig(1, "board emulate ulx3s -- sh use.sh " RUN_BUNDLE);
    assert_int_equal(count_parts(said.out, "class 2 in "), 2);
    assert_contains(assert_contains(said.err, "other.tilerig: "), "LOG_BLOCK");
    assert_contains(said.err, "is not a bundle");
}

int main(void) {
    ADD(is_small);
    ADD(needs_few_libraries);
    ADD(exports_what_its_header_declares);
    ADD(opens_only_boards);
    ADD_LONG(the_example_runs_a_bundle_on_a_board);
    return run_added_tests();
}
