#include "tests/support/manual.h"

#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/support/files.h"
#include "tests/support/lab.h"
#include "tests/support/program.h"

static const struct {
    const char *shown, *run;
} swaps[] = {{"build/tilerig ", "tilerig "},
             {"sudo tilerig ", "tilerig "},
             {"sudo tee /etc/udev/rules.d/", "tee "},
             {" resnet-18 ", " conv.csv "},
             {" lstm ", " dense.csv "},
             {" mobilenet dcgan ", " "},
             {"64-64-512", "4-4-32"},
             {"128-128-1024", "4-4-32"},
             {"--trials 200", "--trials 3"},
             {"emulate my-board", "emulate ulx3s"}, /* tests/install.sh Verilates a new board. */
             {"test my-board", "test ulx3s"},
             {"tilerig verify ", "tilerig verify --stages registers,network "},
             {"board test", "board test --quick"},
             {"experiment build", "experiment build --operators envelope --trials 1"},
             {"-d axi --hw pynq", "-d axi --hw board.json"}, /* The same, with more patience. */
             {"cuda.conv2d.log", "opencl.conv2d.log"},
             {"-d cuda", "-d opencl"},
             {"--server lab-server", "--server \"$NATS_URL\""}};

/* Commands that CI runs in another place, or that set up a host. */
static const char *const left_out[] = {"./dev ",
                                       "cmake ",
                                       "tilerig board emulate icebreaker --bitstream ",
                                       "tilerig board emulate ulx3s --netlist ",
                                       "nats-server ",
                                       "sudo install ",
                                       "NATS_"};

static const char *swap(const char *command, const char *shown, const char *run) {
    const char *at = strstr(command, shown);
    return at ? format("%.*s%s%s", (int)(at - command), command, run, at + strlen(shown)) : command;
}

static const char *adapt(const char *shown) {
    const char *comment = strstr(shown, " # ");
    const char *command =
        format("%.*s ", comment ? (int)(comment - shown) : (int)strlen(shown), shown);
    for (size_t i = 0; i < TR_COUNT(swaps); i++)
        command = swap(command, swaps[i].shown, swaps[i].run);
    if (!strstr(command, "--trials"))
        command = swap(command, "tilerig tune ", "tilerig tune --trials 2 ");
    const bool needs_board = strstr(command, "-d ftdi") || strstr(command, "board test");
    return needs_board && !strstr(command, "board emulate")
               ? format("tilerig board emulate ulx3s -- %s", command)
               : command;
}

static pid_t start(const char *command, const char *log) {
    write_text(log, "");
    return lab_start((const char *[]){"bash", "-o", "pipefail", "-c", command, NULL}, log);
}

/* Returns the id of a worker that stays, or 0. */
static pid_t follow(const char *shown) {
    for (size_t i = 0; i < TR_COUNT(left_out); i++)
        if (strncmp(shown, left_out[i], strlen(left_out[i])) == 0) return 0;
    const char *command = adapt(shown);
    if (strstr(command, "sudo ")) stop("this would change the host: %s", command);
    if (strstr(command, "farm serve")) {
        const pid_t worker = start(format("exec %s", command), "worker.log");
        assert_ok(lab_await_workers("ulx3s", 1, &err));
        return worker;
    }
    if (lab_end(start(command, "command.log"), 0) != 0)
        stop("%s\nfailed, run as\n%s\n%s", shown, command, read_text("command.log"));
    return 0;
}

void follow_page(const char *page) {
    put_program("tilerig", format("exec '%s' \"$@\"", program_in_use()));
    require(symlink(SOURCE_ROOT "/examples", "examples") == 0);
    put_file("conv.csv", "name,op,height,width,in_channels,out_channels,kernel,pad\n"
                         "small,conv2d,2,2,16,16,1,0\n");
    put_file("dense.csv", "name,op,in_channels,out_channels\ntiny,dense,16,16\n");
    char *rest = read_text(format(SOURCE_ROOT "/%s", page));
    for (char *joint; (joint = strstr(rest, "\\\n"));)
        memset(joint, ' ', 2);
    size_t commands = 0;
    pid_t worker = 0;
    bool inside = false;
    for (const char *line; (line = tr_text_split(&rest, '\n'));) {
        if (strncmp(line, "```", 3) == 0) {
            inside = strcmp(line, "```sh") == 0;
        } else if (inside) {
            const pid_t started = follow(line);
            worker = started ? started : worker;
            commands++;
        }
    }
    if (worker) lab_end(worker, SIGTERM);
    require(commands > 0);
}
