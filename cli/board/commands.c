#include "cli/board/commands.h"

static const cli_option_specs options = {
    [OPT_PART] = {"part", .value = "NAME", .help = "the board's FPGA, if not its usual one: 45f"},
    [OPT_LIKE] = {"like", .value = "BOARD", .help = "the board to copy: a name or a folder"},
    [OPT_BITSTREAM] = {"bitstream", .value = "FILE",
                       .help = "what to load (the last build's), or to emulate",
                       .path = CLI_READS_FILE},
    [OPT_PERSIST] = {"persist", .help = "write the board's flash, so that it survives power-off"},
    [OPT_IDENTIFY] = {"identify",
                      .help =
                          "ask each chip what board it is on; this briefly takes its serial port"},
    [OPT_UDEV_RULES] = {"udev-rules", .help = "print the rules that give access without root"},
    [OPT_STREAMS] = {"streams", 0, "N", "random streams to run (3; with --quick 1)", 1, 1000000,
                     .usual = 3},
    [OPT_QUICK] = {"quick", .help = "sample the memory, and keep every stage small"},
    [OPT_BUG_REPORT] = {"report", .value = "FILE", .help = "write what a bug report needs, as JSON",
                        .path = CLI_WRITES_FILE},
    [OPT_BOARDS] = {"count", 0, "N", "boards to plug in (1)", 0, CLI_MAX_DEVICES, .usual = 1},
    [OPT_CORRUPT] = {"corrupt", .value = "P", .help = "the chance that a byte is changed (0)"},
    [OPT_DROP] = {"drop", .value = "P", .help = "the chance that a byte is lost (0)"},
    [OPT_UNPLUG_AFTER] = {"unplug-after", 0, "BYTES",
                          "unplug the first board when so many have crossed its link", 1,
                          CLI_MAX_COUNT, .usual = 0},
    [OPT_REPLUG] = {"replug", .help = "after --unplug-after, plug the board in again"},
    [OPT_RESET_AFTER] = {"reset-after", 0, "BYTES",
                         "reset the first board's FPGA when so many have crossed its link", 1,
                         CLI_MAX_COUNT, .usual = 0},
    [OPT_FAULT] = {"fault", .value = "NAME",
                   .help =
                       "no-permission, in-use, no-bitstream, fast-clock, slow-clock or glitches"},
    [OPT_SERIAL] = {"serial", .help = "offer the boards as serial ports, for -d serial"},
    [OPT_STATS] = {"stats", .value = "FILE", .help = "write each board's traffic as JSON lines",
                   .path = CLI_WRITES_FILE},
    [OPT_NETLIST_ONLY] = {"netlist-only", .help = "stop after synthesis"},
    [OPT_NETLIST] = {"netlist", .value = "FILE",
                     .help = "simulate this netlist from `board build` in place of the RTL",
                     .path = CLI_READS_FILE},
};

const cli_folder cli_board_folder = {.options = options,
                                     .commands = {&cli_board_list, &cli_board_new, &cli_board_test,
                                                  &cli_board_build, &cli_board_flash,
                                                  &cli_board_emulate}};
