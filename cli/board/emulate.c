#include <stdlib.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/known_names.h"
#include "base/text.h"
#include "cli/board/commands.h"
#include "cli/board/wrapper.h"
#include "cli/common/console.h"
#include "driver/board/recipe.h"
#include "driver/board/tools.h"
#include "driver/board/unpack.h"
#include "sim/board/emulator.h"
#include "sim/board/preload/real_path.h"

typedef struct {
    tr_board board;
    tr_tool yosys;
    tr_path unpacked; /* The netlist of --bitstream. */
    tr_emulator *emulator;
    cli_wrapper wrapper;
    int ending;
} emulation;

static tr_status read_chance(const char *name, const char *text, double *chance, tr_error *err) {
    if (!text) return TR_OK;
    char *end;
    *chance = strtod(text, &end);
    if (!*end && *chance >= 0 && *chance <= 1) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "%s must be a chance from 0 to 1, such as 0.001, not \"%.40s\"", name, text);
}

static tr_status read_fault(const char *text, tr_board_fault *fault, tr_error *err) {
    static const char *const names[] = {
        [TR_BOARD_NO_PERMISSION] = "no-permission", [TR_BOARD_IN_USE] = "in-use",
        [TR_BOARD_NO_BITSTREAM] = "no-bitstream",   [TR_BOARD_FAST_CLOCK] = "fast-clock",
        [TR_BOARD_SLOW_CLOCK] = "slow-clock",       [TR_BOARD_GLITCHES] = "glitches"};
    if (!text) return TR_OK;
    for (*fault = TR_BOARD_NO_PERMISSION; *fault < TR_COUNT(names); ++*fault)
        if (tr_text_same_name(text, names[*fault])) return TR_OK;
    return tr_refuse_name("--fault", text, names + TR_BOARD_NO_PERMISSION,
                          TR_COUNT(names) - TR_BOARD_NO_PERMISSION, err);
}

static tr_status read_options(const cli_args *args, emulation *self, tr_emulator_options *options,
                              tr_error *err) {
    if (args->text[OPT_DEVICE])
        return TR_FAIL(err, TR_ERR_INPUT, "-d is for the command; put -- before the command");
    if (args->text[OPT_REPLUG] && !args->text[OPT_UNPLUG_AFTER])
        return TR_FAIL(err, TR_ERR_INPUT, "--replug needs --unplug-after");
    if (args->text[OPT_BITSTREAM] && args->text[OPT_NETLIST])
        return TR_FAIL(err, TR_ERR_INPUT, "give either --bitstream or --netlist");
    tr_board *board = &self->board;
    TR_TRY(tr_board_load(args->operands[0], board, err));
    if (args->text[OPT_HW]) TR_TRY(tr_board_apply_hw(board, args->text[OPT_HW], err));
    const char *netlist = args->text[OPT_BITSTREAM] ? self->unpacked.text : args->text[OPT_NETLIST];
    const tr_family *family = tr_family_of(board);
    if (netlist && family) TR_TRY(tr_tool_find_yosys(family->oldest_yosys, &self->yosys, err));
    *options = (tr_emulator_options){
        .recipe = {board, args->text[OPT_RTL], netlist, self->yosys.path.text},
        .count = (uint32_t)args->number[OPT_BOARDS],
        .seed = (uint64_t)args->number[OPT_SEED],
        .link_faults.unplug_after = (uint64_t)args->number[OPT_UNPLUG_AFTER],
        .link_faults.reset_after = (uint64_t)args->number[OPT_RESET_AFTER],
        .link_faults.replugs = args->text[OPT_REPLUG] != NULL,
        .on_serial_port = args->text[OPT_SERIAL] != NULL,
        .failed = cli_wrapper_abort};
    TR_TRY(read_chance("--corrupt", args->text[OPT_CORRUPT], &options->link_faults.corrupt, err));
    TR_TRY(read_chance("--drop", args->text[OPT_DROP], &options->link_faults.drop, err));
    return read_fault(args->text[OPT_FAULT], &options->fault, err);
}

static void show_faults(const tr_emulator *emulator) {
    tr_buffer text = {0};
    tr_emulator_describe_faults(emulator, &text);
    if (text.size) cli_say("note: %s", tr_buffer_text(&text));
    tr_buffer_free(&text);
}

static tr_status emulate(const cli_args *args, emulation *self, tr_error *err) {
    tr_emulator_options options;
    TR_TRY(read_options(args, self, &options, err));
    TR_TRY(tr_testbed_probe(err));
    TR_TRY(cli_restart_with_preload(TR_TESTBED_PRELOAD, err));
    const tr_notes *notes = args->text[OPT_QUIET] ? NULL : &cli_notes;
    if (args->text[OPT_BITSTREAM])
        TR_TRY(tr_bitstream_unpack(&self->board, args->text[OPT_BITSTREAM], notes, &self->unpacked,
                                   err));
    TR_TRY(tr_emulator_make(&options, notes, &self->emulator, err));
    if (options.fault == TR_BOARD_NO_PERMISSION) TR_TRY(cli_give_up_file_override(err));
    /* An emulated board answers far more slowly than a real one. */
    if (tr_board_fault_runs_design(options.fault))
        setenv("TILERIG_LINK_PATIENCE", options.recipe.netlist ? "1000" : "4", false);
    if (tr_emulator_has_serial_ports(self->emulator))
        TR_TRY(cli_preload_for_commands(TR_REAL_PATH_PRELOAD, err));
    TR_TRY(cli_wrapper_begin(&self->wrapper, err));
    TR_TRY(tr_emulator_start(self->emulator, err));
    args->operands[args->operand_count] = NULL; /* This stays within argv, which ends with NULL. */
    TR_TRY(cli_wrapper_run(&self->wrapper, args->operands + 1, &self->ending, err));
    const tr_status status = tr_emulator_stop(self->emulator, err);
    if (status || (WIFEXITED(self->ending) && self->ending)) show_faults(self->emulator);
    if (!args->text[OPT_STATS]) return status;
    tr_buffer lines = {0};
    tr_emulator_statistics(self->emulator, &lines);
    TR_TRY(tr_file_save(args->text[OPT_STATS], &lines, err));
    return status;
}

static tr_status run(const cli_args *args, tr_error *err) {
    emulation self = {0};
    const tr_status status = emulate(args, &self, err);
    tr_emulator_free(self.emulator);
    cli_wrapper_end(&self.wrapper);
    tr_board_free(&self.board);
    if (!status && self.ending) cli_end_like(self.ending);
    return status;
}

const cli_command cli_board_emulate = {
    .name = "board emulate",
    .usage = "BOARD [OPTIONS] -- COMMAND...",
    .summary = "Runs a command with emulated boards plugged in",
    .details = "COMMAND finds the boards EMU0001, EMU0002 and so on in place of the machine's USB\n"
               "devices. Each is an emulated FTDI chip whose pins drive the board's Verilated top\n"
               "level. With --serial, or if the board has another chip, they are the serial ports\n"
               "/dev/ttyEMU1, /dev/ttyEMU2 and so on. The exit status is COMMAND's.",
    .example = "icebreaker -- tilerig tune lstm -d ftdi",
    .options = {OPT_RTL, OPT_BOARDS, OPT_CORRUPT, OPT_DROP, OPT_UNPLUG_AFTER, OPT_REPLUG,
                OPT_RESET_AFTER, OPT_FAULT, OPT_SERIAL, OPT_STATS, OPT_NETLIST, OPT_BITSTREAM},
    .common = {OPT_HW, OPT_SEED, OPT_QUIET},
    .hw_help = CLI_BOARD_HW_HELP,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run};
