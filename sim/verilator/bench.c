#include "sim/verilator/bench.h"

#include <string.h>

#include "sim/verilator/board_sources.h"
#include "sim/verilator/netlist.h"

bool tr_bench_has_fifo_pins(const tr_board *board) {
    return strcmp(tr_board_text(board, "link"), "fifo") == 0;
}

static void keep_surroundings(tr_rtl_sources *sources) {
    tr_rtl_file *files = TR_ITEMS(sources->files, tr_rtl_file);
    size_t kept = 0;
    for (size_t i = 0; i < TR_LENGTH(sources->files, tr_rtl_file); i++) {
        const char *name = files[i].name;
        if (strcmp(name, "bench.sv") == 0 || tr_path_has_suffix(name, "_model.sv") ||
            tr_path_has_suffix(name, "_pkg.sv"))
            files[kept++] = files[i];
        else
            tr_buffer_free(&files[i].text);
    }
    tr_buffer_truncate(&sources->files, kept * sizeof *files);
}

static tr_status read_probes(const char *rtl_folder, tr_buffer *probes, tr_error *err) {
    tr_buffer of_port = {0};
    TR_TRY(tr_rtl_probes_read(rtl_folder, TR_PROBES_FILE, probes, err));
    tr_status status = tr_rtl_probes_read(rtl_folder, TR_PORT_PROBES_FILE, &of_port, err);
    tr_buffer_printf(probes, "\n%s", tr_buffer_text(&of_port));
    if (!status) status = tr_buffer_status(probes, err);
    tr_buffer_free(&of_port);
    return status;
}

static tr_status verilate(const tr_bench_recipe *recipe, tr_design *design, const tr_notes *notes,
                          tr_path *library, tr_error *err) {
    TR_TRY(tr_board_sources_read(recipe->board, recipe->rtl_folder, &design->sources, err));
    if (recipe->netlist) {
        keep_surroundings(&design->sources);
        TR_TRY(tr_netlist_add(design, tr_board_text(recipe->board, "family"), recipe->netlist,
                              recipe->yosys, err));
    } else {
        TR_TRY(read_probes(recipe->rtl_folder, &design->probes, err));
    }
    if (tr_bench_has_fifo_pins(recipe->board))
        tr_buffer_printf(&design->arguments, "-CFLAGS%c-DTR_FIFO_PINS%c", '\0', '\0');
    TR_TRY(tr_board_files_need(recipe->board, &design->sources, "bench.sv",
                               "what the emulator puts around `top`", err));
    return tr_verilate_design(design, notes, library, err);
}

tr_status tr_bench_load(const tr_bench_recipe *recipe, const tr_notes *notes,
                        const tr_bench_functions **functions, tr_error *err) {
    tr_design design = {.kind = "board",
                        .description = recipe->board->name.text,
                        .users_path = recipe->netlist ? recipe->netlist : recipe->rtl_folder,
                        .top = "bench",
                        .shim = "bench_shim.cpp",
                        .shim_header = "bench_pins.h"};
    if (!design.users_path && *recipe->board->folder.text)
        design.users_path = recipe->board->folder.text;
    tr_path path;
    const tr_status status = verilate(recipe, &design, notes, &path, err);
    tr_design_free(&design);
    TR_TRY(status);
    const void *loaded;
    TR_TRY(tr_verilated_load(path.text, TR_BENCH_SYMBOL, &loaded, err));
    *functions = loaded;
    return TR_OK;
}
