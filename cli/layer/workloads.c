#include "tuner/resolve/workloads.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/totals.h"
#include "cli/layer/commands.h"
#include "driver/workload/keys/keys.h"
#include "driver/workload/operators.h"
#include "driver/workload/table/table.h"
#include "tuner/resolve/model.h"

/* The CSV and JSON forms are tables that can be read back. */
#define KEY(name) \
    { name, NULL, CELL_TEXT }
static const cli_column common_columns[] = {{"name", "name", CELL_TEXT},
                                            {"op", "op", CELL_TEXT},
                                            {"batch", "batch", CELL_COUNT},
                                            {"M", "M", CELL_COUNT},
                                            {"N", "N", CELL_COUNT},
                                            {"K", "K", CELL_COUNT},
                                            {"height", "height", CELL_COUNT},
                                            {"width", "width", CELL_COUNT},
                                            {"in_channels", "in", CELL_COUNT},
                                            {"out_channels", "out", CELL_COUNT},
                                            {"groups", "groups", CELL_COUNT},
                                            {"kernel_h", "kh", CELL_COUNT},
                                            {"kernel_w", "kw", CELL_COUNT},
                                            {"stride_h", "sh", CELL_COUNT},
                                            {"stride_w", "sw", CELL_COUNT},
                                            {"pad_top", "top", CELL_COUNT},
                                            {"pad_left", "left", CELL_COUNT},
                                            KEY("pad_bottom"),
                                            KEY("pad_right"),
                                            KEY("dilation_h"),
                                            KEY("dilation_w"),
                                            KEY("output_padding_h"),
                                            KEY("output_padding_w"),
                                            KEY("shift"),
                                            KEY("clip_min"),
                                            KEY("clip_max"),
                                            KEY("bias"),
                                            KEY("bias_before_shift"),
                                            KEY("weight_zero"),
                                            KEY("has_table"),
                                            KEY("host_input"),
                                            {"repeat", "repeat", CELL_COUNT},
                                            {"macs", "MACs", CELL_COUNT},
                                            CLI_SHARE_COLUMN};
/* In CSV these follow the operators' own keys. */
static const cli_column last_columns[] = {KEY("M"), KEY("N"), KEY("K"), KEY("repeat")};
static const cli_totals totals = {.name = "name", .measure = "macs"};

/* In a model, a layer without weights counts no multiply-adds, so that they add up to its own. */
static uint64_t count_macs(const tr_workload *workload, bool in_model) {
    if (in_model && !tr_qlayer_has_weights(tr_qlayer_of(workload))) return 0;
    return workload->op->macs(workload);
}

typedef struct {
    tr_buffer workloads;
    tr_buffer macs; /* Of uint64_t, one for each workload. */
} listing;

static tr_status add_operand(const char *operand, listing *all, tr_error *err) {
    TR_TRY(tr_resolve_workloads(operand, &cli_notes, &all->workloads, err));
    const bool is_model = tr_names_model(operand);
    for (size_t i = TR_LENGTH(all->macs, uint64_t); i < TR_LENGTH(all->workloads, tr_workload);
         i++) {
        const uint64_t macs = count_macs(&TR_ITEMS(all->workloads, tr_workload)[i], is_model);
        TR_TRY(tr_buffer_add(&all->macs, &macs, sizeof macs, err));
    }
    return TR_OK;
}

static tr_status gather(const cli_args *args, listing *all, tr_error *err) {
    tr_built_in_table table;
    for (size_t i = 0; args->operand_count == 0 && tr_table_built_in(i, &table); i++)
        TR_TRY(add_operand(table.name, all, err));
    for (size_t i = 0; i < args->operand_count; i++)
        TR_TRY(add_operand(args->operands[i], all, err));
    return TR_OK;
}

static tr_status list(const cli_args *args, tr_error *err) {
    listing all = {0};
    cli_column columns[TR_COUNT(common_columns) + TR_MAX_TEXT_KEYS + TR_COUNT(last_columns)];
    cli_report report = {args, columns, TR_COUNT(common_columns), .rows = NULL};
    memcpy(columns, common_columns, sizeof common_columns);
    const tr_text_key *key;
    for (size_t i = 0; i < TR_MAX_TEXT_KEYS && (key = tr_text_key_at(i)); i++)
        columns[report.column_count++] = (cli_column){key->name, key->title, CELL_TEXT};
    for (size_t i = 0; i < TR_COUNT(last_columns); i++)
        columns[report.column_count++] = last_columns[i];
    const tr_status status = gather(args, &all, err);
    const uint64_t *macs = TR_ITEMS(all.macs, uint64_t);
    TR_EACH (const tr_workload, workload, all.workloads) {
        if (status) break;
        cJSON *row = tr_workload_to_json(workload);
        tr_json_add_count(row, "macs", *macs++);
        cli_report_add(&report, row);
    }
    cli_report_add_totals(&report, &totals);
    cli_report_finish(&report);
    tr_buffer_free(&all.workloads);
    tr_buffer_free(&all.macs);
    return status;
}

const cli_command cli_workloads = {
    .name = "workloads",
    .usage = "[WORKLOAD...]",
    .summary = "Lists workloads; by default the built-in ones",
    .details = CLI_WORKLOAD_HELP
    "\n\nKeys and table columns, with their defaults:\n"
    "  op (dense, conv2d, conv2d_transpose, or one below) or task; name; in_channels, "
    "out_channels; height, "
    "width\n"
    "  batch, groups (1); kernel, stride, dilation (1); pad, output_padding (0), each also with "
    "_h, _w\n"
    "  pad_top, pad_left, pad_bottom, pad_right; shift (8), clip_min (0), clip_max (127)\n"
    "  bias (1 for conv2d, else 0), bias_before_shift (0)\n"
    "  repeat (1), which is how often the layer counts in totals\n"
    "  PyTorch's, Keras's, ONNX's and SCALE-Sim's names work too; so do pairs such as (3, 1) or "
    "3x1,\n"
    "  and pad=same or valid",
    .lists_operators = true,
    .example = "resnet-18 --csv",
    .max_operands = SIZE_MAX,
    .common = {OPT_JSON, OPT_CSV},
    .run = list};
