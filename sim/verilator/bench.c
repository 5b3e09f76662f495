#include "sim/verilator/bench.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/verilator/board_sources.h"
#include "sim/verilator/verilate.h"

bool tr_bench_has_fifo_pins(const tr_board *board) {
    return strcmp(tr_board_text(board, "link"), "fifo") == 0;
}

static tr_status verilate(const tr_bench_recipe *recipe, tr_design *design, const tr_notes *notes,
                          tr_path *library, tr_error *err) {
    TR_TRY(tr_board_sources_read(recipe->board, recipe->rtl_folder, &design->sources, err));
    tr_buffer_printf(&design->arguments,
                     "-CFLAGS%c-include ../bench_pins.h -DVL_PRINTF=tr_bench_print%s%c", '\0',
                     tr_bench_has_fifo_pins(recipe->board) ? " -DTR_FIFO_PINS" : "", '\0');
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
    tr_path path;
    const tr_status status = verilate(recipe, &design, notes, &path, err);
    tr_design_free(&design);
    TR_TRY(status);
    /* Never unloaded: Verilator's runtime leaves thread-local objects behind. */
    void *library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    *functions = library ? dlsym(library, TR_BENCH_SYMBOL) : NULL;
    if (!*functions)
        return TR_FAIL(err, TR_ERR_SYSTEM, "cannot load a model (%s); delete it to have it rebuilt",
                       dlerror());
    return TR_OK;
}
