#include "cli/common/manual.h"

#include <ctype.h>
#include <string.h>

#include "cli/common/groups.h"
#include "driver/workload/operators.h"
#include "driver/workload/table/table.h"
#include "isa/hw_file.h"
#include "tuner/search/strategy.h"

static void print_summary(const cli_command *command, FILE *to) {
    fprintf(to, "  %-20s %s\n", command->name, command->summary);
}

void cli_print_overview(const cli_command *commands, size_t count, FILE *to) {
    fputs("Compiles, runs, checks and tunes int8 layers and networks on VTA-style accelerators.\n\n"
          "usage: tilerig COMMAND [OPTIONS]\n",
          to);
    for (size_t i = 0; i < count; i++) {
        if (cli_starts_group(commands, i)) fprintf(to, "\n%s\n", commands[i].group);
        print_summary(&commands[i], to);
    }
    fputs("\n`tilerig COMMAND --help` tells more.\n\nexample: tilerig tune lstm\n", to);
}

void cli_print_subcommands(const cli_command *commands, size_t count, const char *word, FILE *to) {
    for (size_t i = 0; i < count; i++)
        if (cli_starts_with_word(commands[i].name, word)) print_summary(&commands[i], to);
}

/* The caller frees it. */
static tr_buffer details_of(const cli_command *command) {
    tr_buffer text = {0};
    tr_buffer_printf(&text, "%s", command->details);
    for (const tr_operator *const *family = tr_operator_families; *family; family++)
        if (command->lists_operators && (*family)->help)
            tr_buffer_printf(&text, "\n  %s", (*family)->help);
    return text;
}

static bool is_common(cli_option id) {
    return id >= OPT_DEVICE && id <= OPT_HELP;
}

static bool is_shown(const cli_command *command, cli_option id) {
    return !is_common(id) || id == OPT_HELP || !*command->common ||
           cli_is_listed(command->common, id);
}

typedef struct {
    char text[200];
} help_line;

static help_line help_of(const cli_command *command, cli_option id) {
    const char *own = id == OPT_DEVICE ? command->device_help
                      : id == OPT_HW   ? command->hw_help
                                       : NULL;
    help_line line;
    snprintf(line.text, sizeof line.text, "%s%s", own ? own : cli_spec(command->folder, id)->help,
             id == OPT_HW && command->takes_several_hw ? "; repeatable" : "");
    return line;
}

void cli_print_help(const cli_command *command) {
    tr_buffer details = details_of(command);
    printf("%s.\n\nusage: tilerig %s %s\n\n%s\n\n", command->summary, command->name, command->usage,
           tr_buffer_text(&details));
    tr_buffer_free(&details);
    cli_option id;
    for (size_t i = 0; (id = cli_allowed_option(command->options, i)); i++) {
        if (!is_shown(command, id)) continue;
        const cli_option_spec *option = cli_spec(command->folder, id);
        char letter[] = {'-', option->letter, ',', '\0'}, usage[64];
        snprintf(usage, sizeof usage, "%3s --%s %s", option->letter ? letter : "", option->name,
                 option->value ? option->value : "");
        printf("  %-28s %s\n", usage, help_of(command, id).text);
    }
    printf("\nexample: tilerig %s %s\n", command->name, command->example);
}

/* Prints `text` escaped for roff, between two strings that are roff already. */
static void print_text(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\') putchar('\\');
        putchar(*text == '\\' ? 'e' : *text);
        if (*text == '\n') printf("\\&");
    }
    printf("%s", after);
}

static void print_option(const cli_option_spec *option, const char *help) {
    printf(".TP\n\\fB");
    if (option->letter) printf("\\-%c, ", option->letter);
    print_text("\\-\\-", option->name, "\\fR");
    if (option->value) print_text(" \\fI", option->value, "\\fR");
    print_text("\n", help, "\n");
}

/* A common option is among them only where its help differs from the usual one. */
static void print_own_options(const cli_command *command) {
    cli_option id;
    for (size_t i = 0; (id = cli_allowed_option(command->options, i)); i++) {
        const cli_option_spec *option = cli_spec(command->folder, id);
        const help_line help = help_of(command, id);
        if (!is_common(id) || strcmp(help.text, option->help) != 0) print_option(option, help.text);
    }
}

static void print_section(const char *title) {
    printf(".SH ");
    for (; *title; title++)
        putchar(toupper((unsigned char)*title));
    putchar('\n');
}

void cli_print_man_page(const cli_command *commands, size_t count) {
    puts(
        ".TH TILERIG 1 \"\" \"tilerig " TILERIG_VERSION "\"\n.SH NAME\n"
        "tilerig \\- compile, run, check and tune layers and networks on VTA\\-style accelerators\n"
        ".SH SYNOPSIS\n\\fBtilerig\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]");
    for (size_t i = 0; i < count; i++) {
        const cli_command *command = &commands[i];
        if (cli_starts_group(commands, i)) print_section(command->group);
        print_text(".SS ", command->name, "\n");
        print_text("\\fBtilerig ", command->name, "\\fR ");
        print_text("", command->usage, "\n");
        print_text(".PP\n", command->summary, ".\n");
        tr_buffer details = details_of(command);
        print_text("", tr_buffer_text(&details), "\n");
        tr_buffer_free(&details);
        print_own_options(command);
        print_text(".PP\nExample: \\fBtilerig ", command->name, " ");
        print_text("", command->example, "\\fR\n");
    }
    puts(".SH COMMON OPTIONS");
    for (cli_option id = OPT_DEVICE; id <= OPT_HELP; id++)
        print_option(&cli_options[id], cli_options[id].help);
    puts(".SH ENVIRONMENT\n.TP\n.B TILERIG_CACHE\nWhere Verilated models are kept; else "
         "\\fI$XDG_CACHE_HOME/tilerig\\fR or \\fI~/.cache/tilerig\\fR.\n"
         ".TP\n.B TILERIG_LOGS\nWhere studies make their folders; else "
         "\\fI$COMPILER_GYM_LOGS\\fR or \\fI~/logs/tilerig\\fR.\n"
         ".SH FILES\n.TP\n.I BOARD.OP.log\nThe best configs that \\fBtune\\fR has found.\n"
         ".TP\n.I BOARD.OP.log.trials\nEvery trial, from which it resumes.");
    puts(".SH EXIT STATUS\n0 when done; 1 for a wrong result, a slowdown, a device fault or a "
         "workload with no working\n"
         "config; 2 for bad usage or input.\n.SH SEE ALSO\nThe manual in "
         "\\fIshare/doc/tilerig\\fR.");
}

static bool awaits_value(const cli_option_spec *option, const char *word) {
    return option->value && strncmp(word, "--", 2) == 0 && strcmp(word + 2, option->name) == 0;
}

static void offer_device(const cli_command *command, const char *name) {
    if (name && (!command->device_help || strstr(command->device_help, name))) puts(name);
}

static void print_arguments(const cli_command *command, const char *last) {
    tr_hw_name board;
    tr_built_in_table table;
    if (strcmp(last, "-d") == 0 || strcmp(last, "--device") == 0) {
        for (size_t i = 0; tr_port_driver_at(i); i++)
            offer_device(command, tr_port_driver_at(i)->name);
        for (size_t i = 0; tr_backend_at(i); i++)
            offer_device(command, tr_backend_at(i)->name);
        return;
    }
    for (size_t i = 0; strcmp(last, "--tuner") == 0 && tr_strategy_at(i); i++)
        puts(tr_strategy_at(i)->name);
    const bool takes_board = strcmp(last, "--hw") == 0 || strncmp(command->name, "board ", 6) == 0;
    for (uint32_t i = 0; takes_board && tr_hw_board(i, &board); i++)
        puts(board.text);
    if (cli_find_any_option(awaits_value, last)) return;
    for (size_t i = 0; strstr(command->usage, "WORKLOAD") && tr_table_built_in(i, &table); i++)
        puts(table.name);
    cli_option id;
    for (size_t i = 0; (id = cli_allowed_option(command->options, i)); i++)
        if (is_shown(command, id)) printf("--%s\n", cli_spec(command->folder, id)->name);
}

void cli_print_completions(const cli_command *commands, size_t count, char *const *words,
                           size_t word_count) {
    for (size_t i = 0; i < count; i++) {
        const char *name = commands[i].name, *second = strchr(name, ' ');
        const size_t length = strcspn(name, " ");
        if (word_count == 0) printf("%.*s\n", (int)length, name);
        if (word_count == 0 || strlen(words[0]) != length || strncmp(words[0], name, length) != 0)
            continue;
        if (second && word_count == 1) puts(second + 1);
        if (!second || (word_count > 1 && strcmp(words[1], second + 1) == 0))
            print_arguments(&commands[i], words[word_count - 1]);
    }
}
