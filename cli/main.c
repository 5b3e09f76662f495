#include <signal.h>
#include <string.h>

#include "base/known_names.h"
#include "cli/board/commands.h"
#include "cli/common/clashes.h"
#include "cli/common/console.h"
#include "cli/common/failures.h"
#include "cli/common/manual.h"
#include "cli/common/output.h"
#include "cli/common/output_paths.h"
#include "cli/common/setup.h"
#include "cli/common/signals.h"
#include "cli/common/waveform.h"
#include "cli/extras/jobs/commands.h"
#include "cli/extras/logtool/commands.h"
#include "cli/extras/report/commands.h"
#include "cli/extras/seismic/commands.h"
#include "cli/extras/study/commands.h"
#include "cli/extras/suite/commands.h"
#include "cli/farm/commands.h"
#include "cli/layer/commands.h"
#include "cli/stream/commands.h"
#include "cli/verify/commands.h"

enum { EXIT_FAULT = 1, EXIT_USAGE = 2 };

/* cli/common/groups.c orders the commands for --help. The extras come last, in this order. */
const cli_folder *const cli_folders[] = {&cli_layer_folder,
                                         &cli_verify_folder,
                                         &cli_stream_folder,
                                         &cli_board_folder,
                                         &cli_farm_folder,
#if TILERIG_REPORT
                                         &cli_report_folder,
#endif
#if TILERIG_LOGTOOL
                                         &cli_logtool_folder,
#endif
#if TILERIG_STUDIES
                                         &cli_jobs_folder,
                                         &cli_suite_folder,
                                         &cli_study_folder,
#endif
#if TILERIG_SEISMIC
                                         &cli_seismic_folder,
#endif
                                         NULL};

static const cli_command *commands;
static size_t command_count;

static tr_status run_command(const cli_command *command, char **words, size_t count,
                             tr_error *err) {
    cli_args args;
    TR_TRY(cli_parse(words, count, command->folder, command->options, &args, err));
    if (args.text[OPT_HELP]) {
        cli_print_help(command);
        return TR_OK;
    }
    if (args.operand_count < command->min_operands || args.operand_count > command->max_operands ||
        (cli_is_listed(command->options, OPT_FOLDER) && !command->folder_is_optional &&
         !args.text[OPT_FOLDER]))
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig %s %s", command->name, command->usage);
    if (args.hw_count > 1 && !command->takes_several_hw)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "--hw is given twice, as \"%.200s\" and \"%.200s\", but %s takes one",
                       args.hw_names[0], args.hw_names[1], command->name);
    TR_TRY(cli_config_request(&args, &(tr_config_request){0}, err));
    TR_TRY(cli_refuse_clashes(&args, err));
    TR_TRY(cli_check_outputs(&args, err));
    TR_TRY(cli_check_locate(&args, err));
    if (!args.text[OPT_WAVE]) return command->run(&args, err);
    TR_TRY(cli_waveform_open(args.text[OPT_WAVE], err));
    return cli_waveform_close(command->run(&args, err), err);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/* A command's name is one word or two. Returns 0 if `words` do not start with it. */
static size_t count_matching_words(const char *name, char **words, size_t count) {
    const char *second = strchr(name, ' ');
    if (!cli_starts_with_word(name, words[0])) return 0;
    if (!second) return 1;
    return count > 1 && strcmp(second + 1, words[1]) == 0 ? 2 : 0;
}

static tr_status refuse_command(const char *name, tr_error *err) {
    tr_known_names known = {.typed = name};
    for (size_t i = 0; i < command_count; i++) {
        char first[32];
        snprintf(first, sizeof first, "%.*s", (int)strcspn(commands[i].name, " "),
                 commands[i].name);
        tr_known_add_unlisted(&known, first);
    }
    if (*known.nearest) return tr_known_refuse(&known, "command", err);
    for (size_t i = 0; i < command_count; i++) {
        const char *second = strchr(commands[i].name, ' ');
        if (second && strcmp(second + 1, name) == 0)
            return TR_FAIL(err, TR_ERR_INPUT, "unknown command \"%s\"; did you mean %s?", name,
                           commands[i].name);
    }
    return TR_FAIL(err, TR_ERR_INPUT, "unknown command \"%.60s\"; `tilerig --help` lists them",
                   name);
}

/* `name` is the first word of some commands, and `typed` is the second word of none of them. */
static tr_status refuse_subcommand(const char *name, const char *typed, tr_error *err) {
    tr_known_names known = {.typed = typed};
    for (size_t i = 0; i < command_count; i++)
        if (cli_starts_with_word(commands[i].name, name))
            tr_known_add_unlisted(&known, commands[i].name + strlen(name) + 1);
    if (*known.nearest)
        return TR_FAIL(err, TR_ERR_INPUT, "unknown command \"%s %.60s\"; did you mean %s %s?", name,
                       typed, name, known.nearest);
    cli_print_subcommands(commands, command_count, name, stderr);
    return TR_FAIL(err, TR_ERR_INPUT, "%s needs one of these subcommands", name);
}

static tr_status dispatch(char **words, size_t count, tr_error *err) {
    if (count == 0) {
        cli_print_overview(commands, command_count, stderr);
        return TR_ERR_INPUT;
    }
    if (count > 1 && strcmp(words[0], "help") == 0 && !is_help(words[1])) {
        /* `help board build` is `board build --help`. */
        static char option[] = "--help";
        memmove(words, words + 1, (count - 1) * sizeof *words);
        words[count - 1] = option;
    }
    const char *name = words[0];
    for (size_t i = 0; i < command_count; i++) {
        const size_t used = count_matching_words(commands[i].name, words, count);
        if (used) return run_command(&commands[i], words + used, count - used, err);
    }
    for (size_t i = 0; i < command_count; i++) {
        if (!cli_starts_with_word(commands[i].name, name)) continue;
        if (count == 1 || !is_help(words[1]))
            return refuse_subcommand(name, count > 1 ? words[1] : "", err);
        cli_print_subcommands(commands, command_count, name, stdout);
        return TR_OK;
    }
    for (const cli_folder *const *folder = cli_folders; *folder; folder++) {
        const cli_child_command *children = (*folder)->children;
        for (size_t i = 0; i < CLI_FOLDER_CHILDREN && children[i].name; i++)
            if (strcmp(name, children[i].name) == 0 && (!children[i].takes_operand || count == 2))
                return children[i].run(words[1], err);
    }
    if (strcmp(name, "--man") == 0)
        cli_print_man_page(commands, command_count);
    else if (strcmp(name, "--complete") == 0)
        cli_print_completions(commands, command_count, words + 1, count - 1);
    else if (strcmp(name, "--version") == 0)
        puts("tilerig " TILERIG_VERSION);
    else if (is_help(name))
        cli_print_overview(commands, command_count, stdout);
    else
        return refuse_command(name, err);
    return TR_OK;
}

int main(int argc, char **argv) {
    signal(SIGCHLD, SIG_DFL); /* If the parent left it ignored, every tool would seem to succeed. */
    cli_results_start();
    tr_error err = {""};
    tr_buffer list = {0};
    tr_status status = cli_list_commands(&list, &err);
    commands = TR_ITEMS(list, cli_command);
    command_count = TR_LENGTH(list, cli_command);
    if (!status) status = dispatch(argv + 1, argc > 0 ? (size_t)argc - 1 : 0, &err);
    tr_buffer_free(&list);
    tr_error unwritten;
    const tr_status written = cli_results_finish(&unwritten);
    const bool only_stopped = status == TR_ERR_INTERRUPTED && (written || !*err.text);
    if (status && !only_stopped && strcmp(err.text, CLI_REPORTED_TEXT) != 0)
        cli_say("error: %s", err.text);
    if (written) cli_say("error: %s", unwritten.text);
    if (!status) status = written;
    cli_resend_signal();
    if (status == TR_OK) return 0;
    return status == TR_ERR_INPUT ? EXIT_USAGE : EXIT_FAULT;
}
