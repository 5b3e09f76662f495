#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/cache.h"
#include "base/process.h"
#include "tests/support/check.h"

static void sizes_stick_at_the_top(void **state) {
    (void)state;
    require(tr_add(tr_mul3(UINT32_MAX, UINT32_MAX, 2), 1) == UINT64_MAX);
    require(tr_round_up(UINT64_MAX - 1, 16) == UINT64_MAX);
    assert_int_equal(tr_round_up(17, 16), 32);
}

static void replace_keeps_links_and_permissions(void **state) {
    (void)state;
    struct stat about;
    write_text("real", "old");
    require(chmod("real", 0640) == 0 && symlink("real", "link") == 0);
    write_text("link", "new");
    assert_string_equal(read_text("real"), "new");
    require(stat("real", &about) == 0 && (about.st_mode & 0777) == 0640);
}

static void replace_makes_the_file_that_a_link_names(void **state) {
    (void)state;
    require(mkdir("runs", 0700) == 0 && symlink("runs/last", "latest") == 0);
    require(symlink("today", "runs/last") == 0);
    write_text("latest", "new");
    assert_string_equal(read_text("runs/today"), "new");

    require(symlink("loop", "loop") == 0 && symlink("gone/file", "astray") == 0);
    assert_fails(tr_file_replace("loop", "", 0, &err), TR_ERR_INPUT, "symbolic links");
    assert_fails(tr_file_check_writable("astray", &err), TR_ERR_INPUT, "No such file");
}

static void replace_writes_to_an_open_file_without_a_name(void **state) {
    (void)state;
    FILE *file = tmpfile();
    require(file);
    const char *path = format("/proc/self/fd/%d", fileno(file));
    write_text(path, "new");
    assert_string_equal(read_text(path), "new");
    fclose(file);
}

static void a_failed_write_leaves_the_old_file(void **state) {
    (void)state;
    struct rlimit usual;
    write_text("file", "old");
    signal(SIGXFSZ, SIG_IGN);
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}) == 0);
    const tr_status status = tr_file_replace("file", "much longer", 11, &err);
    require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_fails(status, TR_ERR_SYSTEM, "file");
    assert_string_equal(read_text("file"), "old");
}

static void read_refuses_a_file_past_its_limit(void **state) {
    (void)state;
    tr_buffer bytes = {0};
    write_text("file", "12345");
    assert_fails(tr_file_read("file", 4, &bytes, &err), TR_ERR_INPUT, "limit");
    tr_buffer_free(&bytes);
}

static tr_status make_slowly(void *context, const char *path, tr_error *why) {
    (void)context;
    if (mkdir("made", 0700) != 0) return TR_FAIL(why, TR_ERR_SYSTEM, "made twice");
    usleep(200000);
    return tr_file_replace(path, "entry", 5, why);
}

static void one_of_several_processes_makes_a_cache_entry(void **state) {
    (void)state;
    enum { PROCESSES = 6 };
    setenv("TILERIG_CACHE", "cache", true);
    for (int i = 0; i < PROCESSES; i++) {
        tr_path path;
        if (fork() == 0)
            _exit(tr_cache_get("name", make_slowly, NULL, &path, NULL) ||
                  !tr_path_is_file(path.text));
    }
    for (int i = 0, how; i < PROCESSES; i++)
        require(wait(&how) > 0 && how == 0);
    assert_string_equal(read_text("cache/name"), "entry");
}

static void arguments_reach_a_child_unchanged(void **state) {
    (void)state;
    const char *const command[] = {"printf", "%s", "$HOME; `x` *", NULL};
    tr_buffer output = {0};
    bool succeeded;
    assert_ok(tr_process_run(command, NULL, &output, &succeeded, &err));
    require(succeeded);
    assert_string_equal(keep(output.data), command[2]);
}

int main(void) {
    ADD(sizes_stick_at_the_top);
    ADD(replace_keeps_links_and_permissions);
    ADD(replace_makes_the_file_that_a_link_names);
    ADD(replace_writes_to_an_open_file_without_a_name);
    ADD(a_failed_write_leaves_the_old_file);
    ADD(read_refuses_a_file_past_its_limit);
    ADD(one_of_several_processes_makes_a_cache_entry);
    ADD(arguments_reach_a_child_unchanged);
    return run_added_tests();
}
