/* --help and the man page, and the answers to names that are not known. */
#include "tests/support/program.h"

/* Fails unless the texts, which end in NULL, come in this order. */
static void assert_in_order(const char *text, const char *const *parts) {
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts);
    }
}

static void lists_the_main_job_first_and_the_extras_last(void **state) {
    (void)state;
    const char *help = tilerig(0, "--help").out;
    assert_in_order(help,
                    (const char *[]){"[OPTIONS]\n\nLayers and networks\n  run ", "\n  tune ",
                                     "\n  compile ", "\n\nInstruction streams\n  exec ",
                                     "\n\nBoards and farms\n  board list ", "\n  farm status ",
                                     "\n\nExtras: reports and logs\n  report ", NULL});
    assert_null(strstr(help, "Other commands"));
    assert_in_order(tilerig(0, "--man").out,
                    (const char *[]){".SH LAYERS AND NETWORKS\n.SS \\&run\n", ".SS \\&tune\n",
                                     ".SH BOARDS AND FARMS\n", ".SH EXTRAS: REPORTS AND LOGS\n",
                                     ".SH COMMON OPTIONS\n", NULL});
}

static void shows_only_the_options_that_have_an_effect(void **state) {
    (void)state;
    const char *help = tilerig(0, "workloads --help").out;
    assert_in_order(help, (const char *[]){"--json", "--csv", "--help", NULL});
    assert_null(strstr(help, "--seed"));
    assert_contains(tilerig(0, "run --help").out, "--seed");
    assert_string_equal(tilerig(0, "help workloads").out, help);
    assert_contains(tilerig(0, "workloads lstm --seed 1").out, "lstm.dense.1");
}

static const char *help_line(const char *command, const char *option) {
    const char *line = assert_contains(tilerig(0, format("%s --help", command)).out, option);
    return format("%.*s", (int)strcspn(line, "\n"), line);
}

static void offers_only_the_devices_that_a_command_takes(void **state) {
    (void)state;
    assert_contains(help_line("run", "--device NAME"), "cuda");
    assert_contains(help_line("verify", "--device NAME"), "ftdi");
    assert_null(strstr(help_line("verify", "--device NAME"), "cpu"));
    assert_null(strstr(help_line("exec", "--device NAME"), "farm"));
    assert_null(strstr(help_line("compile", "--device NAME"), "repeatable"));
    assert_null(strstr(tilerig(0, "board emulate --help").out, "--device"));
    assert_contains(help_line("run", "--hw BOARD|FILE"), "; repeatable");
    assert_null(strstr(help_line("exec", "--hw BOARD|FILE"), "repeatable"));
    assert_contains(help_line("board build", "--hw BOARD|FILE"), "changes to the board's");
    assert_string_equal(tilerig(0, "--complete verify -d").out, "rtl\nsim\nftdi\nserial\naxi\n");
}

static const struct answer {
    const char *name, *says, *omits;
} answers[] = {
    {"run softmax:channels=3", "there are: dense, conv2d, conv2d_transpose", "envelope"},
    {"run ffn:channels=3", "there are: dense", "fft"},
    {"run conv2:height=3", "did you mean conv2d?", "dense"},
    {"run qconv2:height=3", "did you mean qconv2d?", "dense"},
    {"run dense", "dense is an operator, and needs its keys", "lstm"},
    {"run dense:colour=3", "dense takes: ", "kernel"},
    {"run resnet18", "did you mean resnet-18?", "lstm"},
    {"run resent-18.C2", "did you mean resnet-18.C2?", "lstm"},
    {"run layers.csv", "layers.csv is not a file", "lstm"},
    {"run lstm -d fdti:A1", "did you mean ftdi?", "farm"},
    {"run lstm -d gpu", "cuda, opencl", "did you mean"},
    {"run lstm --hw ulx3", "did you mean ulx3s?", "pynq"},
    {"run lstm --knobs tile_h=1", "there are: tile_b", "tile_w"},
    {"tune lstm --tuner radnom", "did you mean random?", "grid"},
    {"board build icebraker", "did you mean icebreaker?", "pynq"},
    {"board biuld", "did you mean board build?", "flash"},
    {"baord list", "did you mean board?", "list"},
    {"flash", "did you mean board flash?", "lists"},
    {"board", "board needs one of these subcommands", "farm"},
};

static void names_only_what_is_relevant(void **state) {
    const struct answer *row = *state;
    const char *message = tilerig(2, row->name).err;
    assert_contains(message, row->says);
    assert_null(strstr(message, row->omits));
}

int main(void) {
    ADD(lists_the_main_job_first_and_the_extras_last);
    ADD(shows_only_the_options_that_have_an_effect);
    ADD(offers_only_the_devices_that_a_command_takes);
    ADD_ROWS(names_only_what_is_relevant, answers);
    return run_added_tests();
}
