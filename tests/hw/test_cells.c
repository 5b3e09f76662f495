/* Synthesises the RAMs and multipliers of each family's boards with the script of `board build`,
 * and compares the netlist with the RTL in simulation. The files are in cells/. */
#include "base/arith.h"
#include "base/json.h"
#include "driver/board/flow_steps.h"
#include "sim/verilator/bench_pins.h"
#include "sim/verilator/board_sources.h"
#include "sim/verilator/netlist.h"
#include "tests/support/check.h"

enum { CYCLES = 3000, SWAPS = 2, MAX_RAM_BITS = 128 << 10 };

/* Two pins of the first such cell: `pin` and `other`, or else bits `bit` and `bit` + 1 of `pin`. */
typedef struct {
    const char *cell, *pin, *other;
    int bit;
} swap;

static const struct family {
    const char *name; /* Of a board. */
    swap swaps[SWAPS];
} families[] = {
    {"icebreaker", {{"SB_RAM40_4K", "WADDR", NULL, 0}, {"SB_MAC16", "A", NULL, 0}}},
    {"ulx3s", {{"DP16KD", "ADA5", "ADA6", 0}, {"MULT18X18D", "A0", "A1", 0}}},
    {"arty-a7", {{"RAMB18E1", "ADDRARDADDR", NULL, 5}, {"DSP48E1", "B", NULL, 0}}},
    {"tangnano20k", {{"SDPX9B", "ADA", NULL, 5}, {"MULT9X9", "A", NULL, 0}}},
};

typedef struct {
    tr_board board;
    tr_flow flow;
    tr_buffer instances; /* Of the units. */
    long out_bits;
} comparison;

static void begin(comparison *self, const char *board) {
    *self = (comparison){.flow = {.stops_after_synthesis = true, .folder = {"."}}};
    assert_ok(tr_board_load(board, &self->board, &err));
    assert_ok(tr_recipe_find(&self->board, NULL, &self->flow.recipe, &err));
    assert_ok(tr_board_sources_read(&self->board, NULL, &self->flow.sources, &err));
    const tr_status status = tr_flow_prepare(&self->flow, &err);
    if (status && self->flow.recipe.family->oldest_yosys) skip(); /* ./dev installs it. */
    assert_ok(status);
}

static void end(comparison *self) {
    tr_rtl_sources_free(&self->flow.sources);
    tr_buffer_free(&self->instances);
    tr_board_free(&self->board);
}

static long number_after(const char *text, const char *name, long otherwise) {
    const char *at = strstr(text, name);
    return at ? strtol(at + strlen(name), NULL, 10) : otherwise;
}

/* Yosys takes long over each block RAM, and a RAM's parts are all alike. So a large RAM keeps its
 * depth and the width of its parts, but only as many parts as make MAX_RAM_BITS. */
static const char *with_fewer_parts(const char *parameters) {
    const long addr_bits = number_after(parameters, ".AddrBits(", 0);
    long width = number_after(parameters, ".Width(", 0),
         parts = number_after(parameters, ".Parts(", 1);
    if (width << addr_bits <= MAX_RAM_BITS) return parameters;
    for (; parts > 2 && width << addr_bits > MAX_RAM_BITS; parts /= 2)
        width /= 2;
    return format(".Width(%ld), .Parts(%ld), .AddrBits(%ld), .Forward(%ld), .DataWidth(%ld)", width,
                  parts, addr_bits, number_after(parameters, ".Forward(", 0),
                  TR_MIN(width, number_after(parameters, ".DataWidth(", width)));
}

static void add_unit(comparison *self, const char *module, const char *parameters) {
    if (strstr(parameters, ".HasMul(0)")) return;
    const long bits = number_after(parameters, ".Width(", 32);
    tr_buffer_printf(&self->instances,
                     "  %s_unit #(%s) u_%ld (.clk_i, .in_i, .out_o(out_o[%ld+:%ld]));\n", module,
                     parameters, self->out_bits, self->out_bits, bits);
    print_message("%s %s\n", module, parameters);
    self->out_bits += bits;
}

static const char *read_parameters(const cJSON *module) {
    tr_buffer list = {0};
    const cJSON *bits;
    cJSON_ArrayForEach(bits, tr_json_get(module, "parameter_default_values")) {
        require(cJSON_IsString(bits));
        tr_buffer_list(&list, format(".%s(%ld)", bits->string, strtol(bits->valuestring, NULL, 2)));
    }
    return list.size ? keep(list.data) : "";
}

/* Yosys elaborates the board, and we take each module's sets of parameters from the result. */
static void add_the_boards_units(comparison *self) {
    static const char *const modules[] = {"tr_ram", "tr_mul_pair", "tr_rescale_lane",
                                          "tr_alu_lane"};
    tr_buffer script = {0};
    tr_buffer_printf(&script, "read_verilog -sv -defer");
    TR_EACH (const tr_rtl_file, file, self->flow.sources.files) {
        write_text(file->name, tr_buffer_text(&file->text));
        if (tr_flow_synthesises(file->name)) tr_buffer_printf(&script, " %s", file->name);
    }
    tr_buffer_printf(&script, "; hierarchy -top top; blackbox *; write_json design.json");
    run_tool((const char *[]){self->flow.yosys.path.text, "-qp", keep(script.data), NULL}, NULL,
             true);
    tr_json_file design = {0};
    assert_ok(tr_json_file_read(&design, "design.json", 64 << 20, &err));
    const cJSON *module;
    cJSON_ArrayForEach(module, tr_json_get(design.root, "modules")) {
        for (size_t i = 0; i < TR_COUNT(modules); i++)
            if (strstr(format("\\%s\\", module->string), format("\\%s\\", modules[i])))
                add_unit(self, modules[i], with_fewer_parts(read_parameters(module)));
    }
    tr_json_file_free(&design);
    assert_contains(tr_buffer_text(&self->instances), ".Forward(1)"); /* The accumulators. */
    assert_contains(tr_buffer_text(&self->instances), ".InputBits(");
}

static void add_source(tr_rtl_sources *sources, const char *name, const char *text) {
    tr_rtl_file *file = tr_buffer_extend(&sources->files, sizeof *file);
    require(file);
    snprintf(file->name, sizeof file->name, "%s", name);
    tr_buffer_printf(&file->text, "%s", text);
}

/* The core and the board's config, under a module `top` or `reference` that holds the units. */
static tr_rtl_sources sources_of_units(const comparison *self, const char *top) {
    tr_rtl_sources sources = {0};
    assert_ok(tr_rtl_sources_read(NULL, &sources, &err));
    const tr_rtl_file *config = TR_ITEMS(self->flow.sources.files, tr_rtl_file);
    add_source(&sources, config->name, tr_buffer_text(&config->text));
    assert_ok(tr_rtl_sources_add_folder(&sources, SOURCE_ROOT "/tests/hw/cells", &err));
    add_source(
        &sources, "shapes_pkg.sv",
        format("package shapes_pkg; localparam int OutBits = %ld; endpackage\n", self->out_bits));
    add_source(&sources, "top.sv",
               format("module %s (input logic clk_i, input units_pkg::stimulus_t in_i,\n"
                      "  output logic [shapes_pkg::OutBits-1:0] out_o);\n%sendmodule\n",
                      top, tr_buffer_text(&self->instances)));
    tr_rtl_sources_seal(&sources);
    return sources;
}

static void synthesise(const comparison *self) {
    tr_flow flow = self->flow;
    flow.sources = sources_of_units(self, "top");
    assert_ok(tr_flow_run(&flow, NULL, &err));
    tr_rtl_sources_free(&flow.sources);
}

static const tr_bench_functions *verilate(const comparison *self) {
    tr_design design = {.kind = "cells",
                        .description = "the units",
                        .top = "bench",
                        .shim = "bench_shim.cpp",
                        .shim_header = "bench_pins.h",
                        .sources = sources_of_units(self, "reference")};
    assert_ok(tr_netlist_add(&design, self->flow.recipe.family->name, TR_FLOW_NETLIST,
                             self->flow.yosys.path.text, &err));
    /* These runs are short, so the compiler's time counts for more than the model's speed. */
    tr_buffer_printf(&design.arguments, "-MAKEFLAGS%cOPT_FAST=-O0%c-MAKEFLAGS%cOPT_GLOBAL=-O0%c",
                     '\0', '\0', '\0', '\0');
    tr_path library;
    const void *functions;
    assert_ok(tr_verilate_design(&design, NULL, &library, &err));
    assert_ok(tr_verilated_load(library.text, TR_BENCH_SYMBOL, &functions, &err));
    tr_design_free(&design);
    return functions;
}

/* `fault` is 0 for none. */
static bool agree(const tr_bench_functions *bench, size_t fault) {
    uint8_t line[200];
    void *running = bench->open(1);
    require(running);
    bool differ = false;
    for (size_t cycle = 0; cycle < CYCLES && !differ; cycle += sizeof line) {
        for (size_t i = 0; i < sizeof line; i++)
            line[i] = cycle + i >= fault;
        const char *stopped = bench->run(running, line, sizeof line);
        if (stopped) stop("%s", stopped);
        differ = line[sizeof line - 1];
    }
    bench->close(running);
    return !differ;
}

/* What the netlist's first such cell has at a pin. `*place` is where that starts. */
static const char *connection(const char *netlist, const char *cell, const char *pin,
                              const char **place) {
    const char *opening = format("\n    .%s(", pin);
    *place = assert_contains(assert_contains(netlist, format("\n  %s ", cell)), opening) +
             strlen(opening);
    return format("%.*s", (int)strcspn(*place, ")"), *place);
}

static void reconnect(const char *cell, const char *pin, const char *expression) {
    const char *netlist = read_text(TR_FLOW_NETLIST), *place;
    const size_t length = strlen(connection(netlist, cell, pin, &place));
    write_text(TR_FLOW_NETLIST,
               format("%.*s%s%s", (int)(place - netlist), netlist, expression, place + length));
}

/* The pins change places only while the bench picks this fault, so one build serves all runs. */
static void plant(const swap *pins, size_t fault) {
    const char *netlist = read_text(TR_FLOW_NETLIST), *place;
    const char *picked = format("bench.fault == %zu", fault);
    const char *a = connection(netlist, pins->cell, pins->pin, &place);
    if (pins->other) {
        const char *b = connection(netlist, pins->cell, pins->other, &place);
        reconnect(pins->cell, pins->pin, format("%s ? %s : %s", picked, b, a));
        reconnect(pins->cell, pins->other, format("%s ? %s : %s", picked, a, b));
    } else { /* Swapping two bits inverts both if they differ. */
        reconnect(pins->cell, pins->pin,
                  format("%s ^ (%s && ^(%s & %d) ? %d : 0)", a, picked, a, 3 << pins->bit,
                         3 << pins->bit));
    }
}

static void the_netlist_agrees_with_the_rtl_unless_pins_are_swapped(void **state) {
    const struct family *family = *state;
    comparison self;
    begin(&self, family->name);
    add_the_boards_units(&self);
    synthesise(&self);
    for (size_t i = 0; i < SWAPS; i++)
        plant(&family->swaps[i], i + 1);
    const tr_bench_functions *bench = verilate(&self);
    if (!agree(bench, 0)) stop("the netlist differs from the RTL");
    for (size_t i = 0; i < SWAPS; i++)
        if (agree(bench, i + 1)) stop("a miswired %s passes", family->swaps[i].cell);
    end(&self);
}

/* Without our rule, Yosys puts the Arty's instruction queues into RAMs of 72 bits. Before version
 * 0.65, it feeds their upper parity pins from the lower ones' bits. */
static void the_miswired_72_bit_ram_differs_from_the_rtl(void **state) {
    (void)state;
    comparison self;
    begin(&self, "arty-a7");
    add_unit(&self, "tr_ram", ".Width(128), .Parts(1), .AddrBits(9), .DataWidth(128)");
    tr_family plain = *self.flow.recipe.family;
    const tr_family *xilinx = self.flow.recipe.family;
    plain.name = "any other";
    self.flow.recipe.family = &plain;
    synthesise(&self);
    self.flow.recipe.family = xilinx;
    assert_contains(read_text(TR_FLOW_NETLIST), ".WRITE_WIDTH_B(32'd72)");
    const char *version =
        run_tool((const char *[]){self.flow.yosys.path.text, "-V", NULL}, NULL, true);
    const bool is_mended = number_after(version, "Yosys 0.", 65) >= 65;
    assert_int_equal(agree(verilate(&self), 0), is_mended);
    end(&self);
}

int main(void) {
    /* ./dev puts newer tools beside the program, which is not where this test lies. */
    char path[8192];
    snprintf(path, sizeof path, "%s:%.*stools/bin", getenv("PATH"),
             (int)(strrchr(PROGRAM, '/') + 1 - PROGRAM), PROGRAM);
    setenv("PATH", path, true);
    ADD_ROWS(the_netlist_agrees_with_the_rtl_unless_pins_are_swapped, families);
    ADD(the_miswired_72_bit_ram_differs_from_the_rtl);
    return run_added_tests();
}
