#include "cli/common/args.h"

#include <stdlib.h>
#include <string.h>

#include "base/known_names.h"
#include "base/text.h"
#include "cli/common/command.h"
#include "isa/board_name.h"

/* `word` is "--name", "--name=value", "-x" or "-xvalue". Names must be spelt out, because an
 * abbreviation could stop working when an option is added. */
static bool is_named(const cli_option_spec *option, const char *word) {
    if (word[1] != '-') return word[1] == option->letter;
    char name[64], names[128], *rest = names;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    snprintf(names, sizeof names, "%s %s", option->name,
             option->alias ? option->alias : option->name);
    for (const char *each; (each = tr_text_split(&rest, ' '));)
        if (tr_text_same_name(name, each)) return true;
    return false;
}

/* Sets `*value` to what follows "--name=" or "-x", or to NULL. */
static tr_status find_option(const char *word, const cli_folder *folder, const cli_option *allowed,
                             cli_option *found, const char **value, tr_error *err) {
    const bool is_long = word[1] == '-';
    *value = is_long ? strchr(word, '=') : word + 1;
    if (*value) *value = is_long || word[2] ? *value + 1 : NULL;
    for (size_t i = 0; (*found = cli_allowed_option(allowed, i)); i++)
        if (is_named(cli_spec(folder, *found), word)) return TR_OK;
    const cli_option_spec *misplaced = cli_find_any_option(is_named, word);
    if (misplaced)
        return TR_FAIL(err, TR_ERR_INPUT, "--%s does not apply to this command", misplaced->name);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    tr_known_names known = {.typed = name};
    cli_option each;
    for (size_t i = 0; is_long && (each = cli_allowed_option(allowed, i)); i++)
        tr_known_add_unlisted(&known, cli_spec(folder, each)->name);
    if (*known.nearest)
        return TR_FAIL(err, TR_ERR_INPUT, "unknown option --%s; did you mean --%s?", name,
                       known.nearest);
    return TR_FAIL(err, TR_ERR_INPUT, "unknown option %s%s; --help lists them",
                   is_long ? "--" : "-", is_long ? name : (const char[]){word[1], '\0'});
}

tr_status cli_set_option(cli_args *args, cli_option id, const char *value, tr_error *err) {
    const cli_option_spec *option = cli_spec(args->folder, id);
    char name[64];
    snprintf(name, sizeof name, "--%s", option->name);
    if (!option->value && value) return TR_FAIL(err, TR_ERR_INPUT, "%s takes no value", name);
    if (option->value && (!value || (!*value && option->values != CLI_LIST_OR_EMPTY)))
        return TR_FAIL(err, TR_ERR_INPUT, "%s needs a value: %s", name, option->value);
    args->text[id] = value ? value : "";
    if (option->values == CLI_DEVICES) {
        if (args->device_count == CLI_MAX_DEVICES)
            return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d devices", CLI_MAX_DEVICES);
        args->devices[args->device_count++] = value;
    }
    if (id == OPT_LOG) {
        if (args->log_count == CLI_MAX_LOGS)
            return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d logs", CLI_MAX_LOGS);
        args->logs[args->log_count++] = value;
    }
    if (id == OPT_TIMEOUT)
        TR_TRY(tr_text_seconds(args->text[id], name, &args->timeout_seconds, err));
    if (id == OPT_TOLERANCE) {
        char *end;
        args->tolerance_percent = strtod(args->text[id], &end);
        if (end == value || end[*end == '%'] ||
            !(args->tolerance_percent >= 0 && args->tolerance_percent <= 1e6))
            return TR_FAIL(err, TR_ERR_INPUT, "%s must be a percentage of 0 or more, not \"%.40s\"",
                           name, value);
    }
    if (option->high)
        TR_TRY(tr_text_integer(args->text[id], name, option->low, option->high, &args->number[id],
                               err));
    if (args->given_count == CLI_MAX_GIVEN)
        return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d options", CLI_MAX_GIVEN);
    args->given[args->given_count++] = (cli_given){id, args->text[id], args->number[id]};
    return TR_OK;
}

static bool has_same_value(const cli_args *before, const cli_args *after, cli_option id) {
    if (id == OPT_TIMEOUT) return before->timeout_seconds == after->timeout_seconds;
    if (id == OPT_TOLERANCE) return before->tolerance_percent == after->tolerance_percent;
    return cli_spec(after->folder, id)->high ? before->number[id] == after->number[id]
                                             : strcmp(before->text[id], after->text[id]) == 0;
}

static tr_status set_once(cli_args *args, cli_option id, const char *value, tr_error *err) {
    const cli_option_spec *option = cli_spec(args->folder, id);
    const bool is_repeatable = option->values == CLI_REPEATABLE || option->values == CLI_DEVICES;
    const bool is_list = option->values == CLI_COMMA_LIST || option->values == CLI_LIST_OR_EMPTY;
    const cli_args before = *args;
    TR_TRY(cli_set_option(args, id, value, err));
    if (!before.text[id] || is_repeatable || has_same_value(&before, args, id)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "--%s is given twice, as \"%.200s\" and \"%.200s\"; %s",
                   option->name, before.text[id], args->text[id],
                   is_list ? "join them with a comma" : "keep one");
}

static tr_status add_hw(cli_args *args, const char *value, tr_error *err) {
    TR_TRY(cli_set_option(args, OPT_HW, value, err));
    TR_TRY(tr_board_refuse_ambiguous(args->text[OPT_HW], err));
    for (size_t i = 0; i < args->hw_count; i++)
        if (strcmp(args->hw_names[i], args->text[OPT_HW]) == 0) return TR_OK;
    if (args->hw_count == CLI_MAX_DEVICES)
        return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d --hw", CLI_MAX_DEVICES);
    args->hw_names[args->hw_count++] = value;
    return TR_OK;
}

tr_status cli_apply_flag(const char *word, const cli_option *allowed, cli_args *args,
                         tr_error *err) {
    cli_option id;
    const char *value;
    if (strncmp(word, "--", 2) != 0)
        return TR_FAIL(err, TR_ERR_INPUT, "\"%.60s\" is no option", word);
    TR_TRY(find_option(word, args->folder, allowed, &id, &value, err));
    return set_once(args, id, value, err);
}

const cli_given *cli_nth(const cli_args *args, cli_option option, size_t nth) {
    for (const cli_given *each = args->given; each < args->given + args->given_count; each++)
        if (each->option == option && nth-- == 0) return each;
    return NULL;
}

tr_status cli_parse(char **words, size_t count, const cli_folder *folder, const cli_option *allowed,
                    cli_args *args, tr_error *err) {
    *args = (cli_args){folder, allowed, .timeout_seconds = 60, .operands = words};
    for (cli_option id = 0; id < CLI_MAX_OPTIONS; id++)
        args->number[id] = cli_spec(folder, id)->usual;
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            words[args->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            cli_option id;
            const char *value;
            TR_TRY(find_option(word, args->folder, allowed, &id, &value, err));
            const cli_option_spec *option = cli_spec(folder, id);
            if (option->value && !value && i + 1 < count &&
                strncmp(words[i + 1], "--", option->implied ? 1 : 2) != 0)
                value = words[++i];
            if (!value) value = option->implied;
            TR_TRY(id == OPT_HW ? add_hw(args, value, err) : set_once(args, id, value, err));
        }
    }
    if (args->device_count == 0) args->devices[args->device_count++] = "rtl";
    if (args->text[OPT_JSON] && args->text[OPT_CSV])
        return TR_FAIL(err, TR_ERR_INPUT, "choose one of --json and --csv");
    return TR_OK;
}
