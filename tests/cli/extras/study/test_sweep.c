/* The three modes of `sweep`, as a user runs them. */
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/program.h"

#define SHAPE "height=8,width=8,in_channels=32,out_channels=32,kernel=3,pad=1"
#define SMALL "conv2d:name=small," SHAPE
#define LATEST "logs/loop_tool_sweep/latest/"

static void the_loop_sweep_keeps_its_files_and_console(void **state) {
    (void)state;
    const char *out = tilerig(0, "sweep --device cpu --device sim --k 512 --k 4 --vectorize 2 "
                                 "--linear false --number 1 --logdir out")
                          .out;
    assert_contains(out,
                    "out/k4-v2-cpu-log.txt\n\nDevice\tK\tInner\tVec.\tFLOPS\nCPU\t4096\t1024\t2\t");
    require(assert_contains(out, "k512-v2-cpu") < assert_contains(out, "k4-v2-cpu"));
    require(assert_contains(out, "k4-v2-cpu") < assert_contains(out, "k512-v2-sim"));
    assert_contains(read_text("out/k4-v2-sim-log.txt"),
                    "device,k,inner,vectorize,flops\nsim,4096,1024,2,");
    write_text("out/k512-v1-cpu-log.txt", "old\n");
    tilerig(0, "sweep -d cpu --k 512 --number 1 --logdir out");
    assert_int_equal(count_lines("out/k512-v1-cpu-log.txt"), 1 + 11);
    tilerig(0, "sweep -d cpu --k 7 --vectorize 2 --linear --number 1");
    assert_int_equal(count_lines(LATEST "k7-v2-cpu-linear.txt"), 1 + 3);
}

static void the_alu_is_timed_in_cycles(void **state) {
    (void)state;
    const outcome ran = tilerig(0, "sweep -d rtl -d sim --k 32 --vectorize 8 --json");
    assert_contains(ran.err, "2 of 4 points are left out");
    assert_int_equal(number_at(ran.out, 0, "calls"), 1);
    /* Eight bytes an element over a 64-bit bus at 100 MHz. */
    const double flops = number_at(ran.out, 0, "flops");
    require(flops > 0.08 && flops < 0.1 && flops == number_at(ran.out, 2, "flops"));
    require(flops != number_at(ran.out, 1, "flops"));
    require(cJSON_IsFalse(json_at(ran.out, 0, "predicted")));
    require(cJSON_IsTrue(json_at(ran.out, 2, "predicted")));
}

static void a_knob_takes_each_choice_and_the_others_stay(void **state) {
    (void)state;
    const char *out = tilerig(0, "sweep " SMALL " -d sim --knob tile_h --knob uneven_h --knobs "
                                 "tile_h=8,tile_w=4 --json")
                          .out;
    assert_int_equal(count_parts(out, "\n"), 4 + 2);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(number_at(out, i, "value"), 1 << i);
        const char *ran =
            tilerig(0, format("run " SMALL " -d sim --json --knobs tile_h=%d,tile_w=4", 1 << i))
                .out;
        require(number_at(out, i, "cycles") == number_at(ran, 0, "cycles"));
    }
    require(cJSON_IsFalse(json_at(out, 5, "legal")) && *text_at(out, 5, "error"));
    const char *file = read_text(LATEST "knobs.csv");
    assert_contains(file, "workload,device,knob,value,legal,correct,cycles,seconds,gops,config,"
                          "error\nsmall,sim,tile_h,1,true,true,");
    assert_contains(file, "small,sim,uneven_h,3,false,,,,,");
}

static void every_knob_of_every_device_is_swept(void **state) {
    (void)state;
    tilerig(0, "sweep conv2d:name==1+1," SHAPE " -d sim -d cpu --number 1 --repeat 1");
    const char *file = read_text(LATEST "knobs.csv");
    assert_contains(file, "\n'=1+1,sim,tile_w,8,");
    assert_contains(file, "\n'=1+1,cpu,");
    require(!strstr(file, "\n=") && !strstr(file, ",sim,tile_b,"));
}

static void the_front_has_files_that_hw_takes(void **state) {
    (void)state;
    const char *out = tilerig(0, "sweep --hw-space " SMALL " lstm.dense.1 --board ulx3s:45f --vary "
                                 "LOG_BLOCK=2,3,4 --vary mul=0,1 --json")
                          .out;
    const char *file = read_text(LATEST "hw_space.csv");
    assert_contains(file, "hardware,multipliers,memory_bytes,cycles,seconds,dsp,ram_blocks,board,"
                          "fits,pareto,error,LOG_BLOCK,MUL\n");
    assert_int_equal(count_parts(file, "\n"), 1 + 6);
    assert_contains(file, "1x4_i8w8a32_13_14_16_16-MUL_0,16,172032,,,,,,,false,");
    assert_contains(file, ",72,88,ulx3s:45f,true,true,,3,0\n");
    assert_contains(file, ",ulx3s:45f,false,true,,4,0\n");
    assert_int_equal(count_parts(out, "\n"), 4);
    require(number_at(out, 0, "cycles") < number_at(out, 3, "cycles"));
    for (size_t i = 0; i < 4; i += 3) {
        const char *ran = tilerig(0, format("run " SMALL " lstm.dense.1 -d sim --json --hw %s",
                                            text_at(out, i, "file")))
                              .out;
        const double cycles = number_at(ran, 0, "cycles") + number_at(ran, 1, "cycles");
        require(cycles == number_at(out, i, "cycles"));
    }
}

static void a_layer_counts_as_often_as_it_repeats(void **state) {
    (void)state;
    const char *sweep = "sweep --hw-space --vary LOG_BLOCK=4 --json dense:M=1,N=32,K=32";
    const double once = number_at(tilerig(0, sweep).out, 0, "cycles");
    assert_int_equal(number_at(tilerig(0, format("%s,repeat=5", sweep)).out, 0, "cycles"),
                     5 * once);
}

static void the_board_comes_from_hw_and_jobs_change_nothing(void **state) {
    (void)state;
    tilerig(0, "sweep --hw-space lstm.dense.1 --hw icebreaker -j 1 --outdir one");
    tilerig(0, "sweep --hw-space lstm.dense.1 --board icebreaker -j 3 --outdir three");
    assert_string_equal(read_text("one/hw_space.csv"), read_text("three/hw_space.csv"));
    assert_contains(read_text("one/hw_space.csv"), ",icebreaker,true,");
    assert_contains(read_text("one/hw_space.csv"), ",icebreaker,false,");
    tilerig(0, "sweep --hw-space lstm.dense.1 --vary LOG_BLOCK=4");
    assert_contains(read_text(LATEST "hw_space.csv"), ",,,,,true,,4\n");
}

static void hardware_that_runs_nothing_is_a_failure(void **state) {
    (void)state;
    const outcome ran = tilerig(1, "sweep --hw-space " SMALL " --vary LOG_ACC_BUFF_SIZE=6");
    assert_contains(ran.err, "no hardware config can run");
    assert_contains(read_text(LATEST "hw_space.csv"), "small: no config is legal");
}

static const struct refusal {
    const char *name, *words, *error;
} refusals[] = {
    {"an unknown device", "-d cpu -d gpu", "there are: rtl, sim"},
    {"an unknown knob", "lstm -d sim --knob tile_z", "tile_co"},
    {"an unknown key", "--hw-space lstm --vary BLOCK=3", "there are: LOG_BATCH, LOG_BLOCK"},
    {"an unknown board", "--hw-space lstm --board de10", "there are: arty-a7, icebreaker"},
    {"an unknown part", "--hw-space lstm --board ulx3s:12f", "there are: 85f, 45f"},
    {"an unknown workload", "--hw-space lstn", "lstm"},
    {"a value out of range", "--hw-space lstm --vary LOG_BLOCK=4,9", "LOG_BLOCK"},
    {"a value twice", "--hw-space lstm --vary MUL=1,1", "lists 1 twice"},
    {"a key twice", "--hw-space lstm --vary MUL=1 --vary mul=0", "varied twice"},
    {"a key without values", "--hw-space lstm --vary MUL", "KEY=A,B"},
    {"nothing valid", "--hw-space lstm --vary LOG_BLOCK=1,2", "no combination is valid"},
    {"hardware without a workload", "--hw-space", "needs a WORKLOAD"},
    {"a device for the timing model", "--hw-space lstm -d cpu", "--device belongs to"},
    {"a loop option with a workload", "lstm --k 4", "--k belongs to the loop sweep"},
    {"a knob without a workload", "--knob tile_h", "--knob belongs to a knob sweep"},
    {"a board without --hw-space", "lstm --board pynq", "--board belongs to a hardware sweep"},
    {"hardware for the processor", "-d cpu --hw pynq", "--hw needs an accelerator"},
    {"a bad truth value", "--linear maybe", "true or false"},
    {"no point at all", "-d cpu --k 1 --vectorize 4", "no point can run"},
    {"loops on a farm", "-d farm:pynq", "cannot run on farm:pynq"},
};

static void is_refused_before_any_work(void **state) {
    const struct refusal *row = *state;
    assert_contains(tilerig(2, format("sweep %s", row->words)).err, row->error);
    require(!tr_path_exists("logs"));
}

static const struct stop {
    const char *name, *words, *file, *kept;
    int signal;
} stops[] = {
    {"Ctrl-C in the loop sweep", "-d cpu --k 1024 --linear", "k1024-v1-cpu-linear.txt",
     "cpu,1048576,1024,", SIGINT},
    {"Ctrl-C in a knob sweep", "resnet-18.C3 resnet-18.C2 -d rtl -j 1", "knobs.csv",
     "resnet-18.C3,rtl,", SIGINT},
    {"Ctrl-C in a hardware sweep", "--hw-space resnet-18.C11 -j 1", "hw_space.csv", ",true,,0,2,",
     SIGINT},
    {"kill -9 in a hardware sweep", "--hw-space resnet-18.C11 -j 1", "hw_space.csv", ",,,0,2,",
     SIGKILL},
};

static void keeps_its_finished_rows(void **state) {
    const struct stop *row = *state;
    const char *path = format("out/%s", row->file);
    const pid_t pid = start_tilerig(format("sweep %s --outdir out", row->words));
    for (int waits = 0; count_lines(path) < 2 && waits < 60000; waits++)
        usleep(5000);
    kill(pid, row->signal);
    assert_int_equal(await_tilerig(pid).status, 128 + row->signal);
    const char *file = read_text(path);
    assert_contains(file, row->kept);
    require(file[strlen(file) - 1] == '\n');
}

int main(void) {
    ADD(the_loop_sweep_keeps_its_files_and_console);
    ADD(the_alu_is_timed_in_cycles);
    ADD(a_knob_takes_each_choice_and_the_others_stay);
    ADD(every_knob_of_every_device_is_swept);
    ADD(the_front_has_files_that_hw_takes);
    ADD(a_layer_counts_as_often_as_it_repeats);
    ADD(the_board_comes_from_hw_and_jobs_change_nothing);
    ADD(hardware_that_runs_nothing_is_a_failure);
    ADD_ROWS(is_refused_before_any_work, refusals);
    ADD_ROWS(keeps_its_finished_rows, stops);
    return run_added_tests();
}
