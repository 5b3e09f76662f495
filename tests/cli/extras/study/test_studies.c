/* `compare`, `opbench`, `info` and their log folders. */
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/farm_checks.h"

#define HEADER "search,benchmark,scaled_size,size,baseline_size\n"

static void compare_gives_one_file_at_any_j(void **state) {
    (void)state;
    const char *words = "compare lstm.dense.4 lstm.dense.1 --search random,genetic,xgb --budget 20 "
                        "--repetitions 2 --blind";
    const char *rows = tilerig(0, format("%s -j 1 --outdir one --json", words)).out;
    const char *console = tilerig(0, format("%s --nproc 5 --output_dir five", words)).out;
    const char *results = read_text("one/results.csv");
    assert_string_equal(results, read_text("five/results.csv"));
    assert_string_equal(read_text("one/curves.csv"), read_text("five/curves.csv"));
    assert_contains(results, HEADER "random,lstm.dense.1,");
    assert_contains(console, "geomean_reward");
    for (size_t job = 0; job < 12; job++) {
        assert_int_equal(number_at(rows, job, "seed"), 204 + job);
        assert_string_equal(text_at(rows, job, "search"),
                            ((const char *[]){"random", "genetic", "xgb"})[job / 2 % 3]);
        assert_int_equal(number_at(rows, job, "baseline_size"), job % 2 ? 4462 : 4297);
        require(number_at(rows, job, "scaled_size") ==
                number_at(rows, job, "baseline_size") / number_at(rows, job, "size"));
    }
    tilerig(0, format("%s --seed 900 --outdir other", words));
    assert_string_not_equal(results, read_text("other/results.csv"));
}

static void a_whole_space_gives_its_best(void **state) {
    (void)state;
    const char *cycles = tilerig(0, "compare lstm.dense.1 --search grid --json").out;
    require(number_at(cycles, 0, "trials") == 68 && number_at(cycles, 0, "scaled_size") == 1);
    const char *bytes =
        tilerig(0, "compare lstm.dense.1 --search grid --objective obj_size --json").out;
    const char *text =
        tilerig(0, "compare --gcc_benchmark lstm.dense.1 --search grid --objective asm_size --json")
            .out;
    require(number_at(bytes, 0, "scaled_size") > 1 &&
            number_at(text, 0, "size") > number_at(bytes, 0, "size"));
    assert_int_equal(
        number_at(tilerig(0, "compare lstm.dense.1 --search grid --max_range 1 --json").out, 0,
                  "trials"),
        1);
    tilerig(0, "compare dense:name==1+1,in_channels=16,out_channels=16 --search grid");
    assert_contains(read_text("logs/gcc_autotuning/latest/results.csv"), "\ngrid,'=1+1,");
}

static void repeated_lists_add_up(void **state) {
    (void)state;
    assert_string_equal(
        tilerig(0, "compare --benchmark lstm.dense.1 --benchmark lstm.dense.4 --search random "
                   "--search grid --budget 2 --csv")
            .out,
        tilerig(0, "compare lstm --search random,grid --budget 2 --csv").out);
}

/* The first job outlasts the others, whose rows wait behind it. */
static void an_interrupted_comparison_keeps_its_finished_rows(void **state) {
    (void)state;
    write_text("t.csv", "name,op,batch,in_channels,out_channels\na,dense,64,1536,1536\nb,dense,1,"
                        "16,16\nc,dense,1,16,32\n");
    write_text("u.csv",
               "name,op,batch,in_channels,out_channels\nb,dense,1,16,16\nc,dense,64,1536,1536\n");
    pid_t running =
        start_in_lab("compare u.csv --search random --budget 100000 -j 1 --outdir killed", "said");
    await_text("killed/results.csv", "\n", 2);
    lab_end(running, SIGKILL);
    assert_contains(read_text("killed/results.csv"), HEADER "random,b,");

    running =
        start_in_lab("compare t.csv --search random --budget 100000 -j 2 --outdir stopped", "said");
    await_text("said", "2 of 3", 1);
    assert_int_equal(lab_end(running, SIGTERM), 128 + SIGTERM);
    const char *kept = read_text("stopped/results.csv");
    require(count_parts(kept, "\n") == 3 && strstr(kept, HEADER "random,b,") &&
            strstr(kept, "\nrandom,c,"));
}

static void bad_choices_are_refused_before_any_work(void **state) {
    (void)state;
    assert_contains(tilerig(2, "compare lstm --search random,anneal").err,
                    "there are: model, random");
    assert_contains(tilerig(2, "compare lstm --objective area").err, "cycles, obj_size, asm_size");
    assert_contains(tilerig(2, "compare lstm --search model --objective size").err,
                    "ranks by time");
    assert_contains(tilerig(2, "compare lstm -d cpu --objective size").err,
                    "no instruction streams");
    assert_contains(tilerig(2, "compare lstm -d tpu").err, "there are: rtl");
    assert_contains(tilerig(2, "compare lstm --budget 0").err, "--budget");
    assert_contains(tilerig(2, "opbench observations -d cpu --observation-spaces Disassembly").err,
                    "there are: Legality, Guess, Runtime");
    require(!tr_path_exists("logs"));
}

static void opbench_writes_shards_and_sums_them_up(void **state) {
    (void)state;
    const char *summary =
        tilerig(0,
                "opbench run lstm --env sim --n 12 --num-benchmarks 4 --j 3 --outdir times --json")
            .out;
    assert_string_equal(read_text("times/benchmarks.txt"),
                        "lstm.dense.1\nlstm.dense.1\nlstm.dense.4\nlstm.dense.4\n");
    assert_int_equal(count_parts(summary, "\"n\": 12,"), 11);
    assert_string_equal(text_at(summary, 7, "op"), "op:1:startup");
    assert_int_equal(count_parts(read_text("times/.op:2:reset-shard-01.txt"), " lstm.dense.1\n"),
                     3);
    assert_int_equal(
        count_parts(read_text("times/.op:3:step-batched-shard-03.txt"), " lstm.dense.4\n"), 6);
    assert_int_equal(count_parts(read_text("times/observation:ModelCycles.txt"), "\n"), 12);
    require(number_at(summary, 9, "p99 (ms)") >= number_at(summary, 9, "p50 (ms)") &&
            number_at(summary, 9, "p50 (ms)") > 0);
    summary = tilerig(0, "opbench init -d sim --n 5 -j 1 --outdir times --json").out;
    assert_int_equal(number_at(summary, 7, "n"), 5);
    tilerig(0, "opbench observations resnet-18 -d cpu --n 4 --observation-spaces guess");
    const char *chosen = read_text("logs/op_benchmarks/latest/benchmarks.txt");
    require(count_parts(chosen, "\n") == 4 &&
            count_parts(chosen, format("%.*s\n", (int)strcspn(chosen, "\n"), chosen)) == 1);
}

static void info_aggregates_by_the_book(void **state) {
    (void)state;
    assert_contains(tilerig(0, "info").err, "no results");
    assert_ok(tr_folder_make("logs/op_benchmarks/2024-03-01/14-05-09", &err));
    assert_ok(tr_folder_make("logs/gcc_autotuning/2024-03-02/10-00-00", &err));
    require(symlink("2024-03-01/14-05-09", "logs/op_benchmarks/latest") == 0);
    write_text("logs/op_benchmarks/latest/.op:2:reset-shard-01.txt", "0.010 a b\n\n0.001 a\n");
    write_text("logs/op_benchmarks/latest/.op:2:reset-shard-02.txt", "0.003\r\n0.002\r\n");
    write_text("logs/op_benchmarks/latest/.empty-shard-01.txt", "");
    write_text("logs/op_benchmarks/latest/op:2:reset.txt", "99\n");
    write_text("logs/gcc_autotuning/2024-03-02/10-00-00/results.csv",
               HEADER "z,a,1,1,1\nz,b,2,1,2\ny,a,0,,1\ny,b,3,1,3\nz,c,4,1,4\n");
    const char *rows = tilerig(0, "info --json").out;
    assert_int_equal(count_parts(rows, "\n"), 3);
    assert_string_equal(text_at(rows, 0, "timestamp"), "2024-03-01-14-05-09");
    require(number_at(rows, 0, "n") == 4 && fabs(number_at(rows, 0, "p50 (ms)") - 2.5) < 1e-9);
    require(fabs(number_at(rows, 0, "p99 (ms)") - 9.79) < 1e-9 &&
            fabs(number_at(rows, 0, "mean (ms)") - 4) < 1e-9);
    require(number_at(rows, 1, "geomean_reward") == 0 && number_at(rows, 2, "geomean_reward") == 2);
    assert_string_equal(read_text("logs/op_benchmarks/latest/op:2:reset.txt"),
                        "0.00100000\n0.00200000\n0.00300000\n0.01000000\n");
    assert_contains(tilerig(0, "opbench info --outdirs logs/op_benchmarks/latest --csv").out,
                    "\n2024-03-01-14-05-09,op:2:reset,4,");
    assert_contains(tilerig(2, "info nowhere").err, "cannot read the folder nowhere");
}

static void log_folders_are_unique_across_processes(void **state) {
    (void)state;
    pid_t runs[3];
    assert_ok(tr_folder_make("logs/op_benchmarks", &err));
    require(symlink("gone", "logs/op_benchmarks/latest") == 0);
    for (size_t i = 0; i < TR_COUNT(runs); i++)
        runs[i] = start_tilerig("opbench init -d sim --n 1");
    for (size_t i = 0; i < TR_COUNT(runs); i++)
        assert_int_equal(await_tilerig(runs[i]).status, 0);
    assert_int_equal(count_parts(tilerig(0, "info --json").out, "\"n\": 1,"), 3);
    char target[64] = "";
    require(readlink("logs/op_benchmarks/latest", target, sizeof target - 1) ==
            sizeof "2024-03-01/14-05-09" - 1);

    unsetenv("TILERIG_LOGS");
    setenv("HOME", "home", true);
    setenv("COMPILER_GYM_LOGS", "~/gym", true);
    tilerig(0, "opbench init -d sim --n 1");
    unsetenv("COMPILER_GYM_LOGS");
    tilerig(0, "opbench init -d sim --n 1");
    setenv("TILERIG_LOGS", "logs", true);
    require(tr_path_is_folder("home/gym/op_benchmarks/latest") &&
            tr_path_is_folder("home/logs/tilerig/op_benchmarks/latest"));
}

int main(void) {
    ADD(compare_gives_one_file_at_any_j);
    ADD(a_whole_space_gives_its_best);
    ADD(repeated_lists_add_up);
    ADD(an_interrupted_comparison_keeps_its_finished_rows);
    ADD(bad_choices_are_refused_before_any_work);
    ADD(opbench_writes_shards_and_sums_them_up);
    ADD(info_aggregates_by_the_book);
    ADD(log_folders_are_unique_across_processes);
    return run_farm_tests();
}
