/* Synthesises a RAM for Xilinx 7, and follows each of its bits through the netlist. Yosys has no
 * simulation model of these block RAMs. */
#include "base/file.h"
#include "base/json.h"
#include "driver/board/xilinx_scripts.h"
#include "tests/support/check.h"

#define COMMAND "synth_xilinx -flatten -noiopad -noclkbuf -top ram"

enum { WIDTH = 72, ADDRESS_BITS = 9 };

/* The enables reach the block RAM without logic in between. Bit 71 of word 1 starts as 1. */
static const char ram[] =
    "module ram(input clk, input [7:0] write, input [8:0] write_addr, read_addr,\n"
    "           input [71:0] in, output reg [71:0] out);\n"
    "  (* no_rw_check *) reg [71:0] words[0:511];\n"
    "  initial words[1] = 72'h1 << 71;\n"
    "  always @(posedge clk) out <= words[read_addr];\n"
    "  for (genvar k = 0; k < 8; k++)\n"
    "    always @(posedge clk) if (write[k]) words[write_addr][9*k+:9] <= in[9*k+:9];\n"
    "endmodule\n";

static const char *synthesise(const char *commands, bool should_succeed) {
    write_text("ram.sv", ram);
    write_text("ram.ys", format("read_verilog -sv ram.sv\n%s\nwrite_json ram.json\n", commands));
    return run_tool((const char *[]){"yosys", "-q", "ram.ys", NULL}, NULL, should_succeed);
}

static const char *our_commands(void) {
    tr_buffer script = {0};
    tr_xilinx_synthesis(COMMAND, &script);
    return keep(script.data);
}

/* The number of the net at one bit of a port; -1 for a constant or past the port's end. */
static int net(const cJSON *bits, int bit) {
    const cJSON *item = cJSON_GetArrayItem(bits, bit);
    return cJSON_IsNumber(item) ? item->valueint : -1;
}

static int port_net(const cJSON *module, const char *port, int bit) {
    return net(tr_json_get(tr_json_get(tr_json_get(module, "ports"), port), "bits"), bit);
}

/* In simple dual-port mode, what is written at a data input is read at the output of the same
 * place. The B ports carry the upper half of the word, and each byte has one parity bit. */
static bool stores_bit(const cJSON *module, const cJSON *cell, int bit) {
    static const struct {
        const char *in, *out;
        int half, bits_per_byte;
    } pairs[] = {{"DIADI", "DOADO", 0, 8},
                 {"DIBDI", "DOBDO", 1, 8},
                 {"DIPADIP", "DOPADOP", 0, 1},
                 {"DIPBDIP", "DOPBDOP", 1, 1}};
    const cJSON *pins = tr_json_get(cell, "connections");
    const bool is_36 = strcmp(tr_json_get_text(cell, "type"), "RAMB36E1") == 0;
    const int bytes_per_half = is_36 ? 4 : 2, lowest_address = is_36 ? 6 : 5;
    for (int k = 0; k < ADDRESS_BITS; k++)
        if (net(tr_json_get(pins, "ADDRARDADDR"), lowest_address + k) !=
                port_net(module, "read_addr", k) ||
            net(tr_json_get(pins, "ADDRBWRADDR"), lowest_address + k) !=
                port_net(module, "write_addr", k))
            return false;
    for (size_t i = 0; i < TR_COUNT(pairs); i++)
        for (int pin = 0; pin < bytes_per_half * pairs[i].bits_per_byte; pin++) {
            const int byte = pairs[i].half * bytes_per_half + pin / pairs[i].bits_per_byte;
            if (net(tr_json_get(pins, pairs[i].out), pin) == port_net(module, "out", bit))
                return net(tr_json_get(pins, pairs[i].in), pin) == port_net(module, "in", bit) &&
                       net(tr_json_get(pins, "WEBWE"), byte) == port_net(module, "write", bit / 9);
        }
    return false;
}

static void every_bit_reads_back_as_itself(void **state) {
    (void)state;
    write_text(TR_XILINX_RAM_MAP, tr_xilinx_ram_map());
    synthesise(our_commands(), true);
    tr_json_file netlist = {0};
    assert_ok(tr_json_file_read(&netlist, "ram.json", 64 << 20, &err));
    const cJSON *module = tr_json_get(tr_json_get(netlist.root, "modules"), "ram"), *cell;
    for (int bit = 0; bit < WIDTH; bit++) {
        const cJSON *found = NULL;
        cJSON_ArrayForEach(cell, tr_json_get(module, "cells")) {
            if (stores_bit(module, cell, bit)) found = cell;
        }
        if (!found) stop("bit %d is miswired", bit);
        /* A word of 36 bits has four parity bits, so bit 71 of word 1 is the upper RAM's eighth. */
        const char *parity = tr_json_get_text(tr_json_get(found, "parameters"), "INITP_00");
        assert_int_equal(strlen(parity), 256);
        assert_int_equal(parity[255 - 7], bit < WIDTH / 2 ? '0' : '1');
    }
    tr_json_file_free(&netlist);
}

static void the_build_stops_if_a_wide_ram_is_left(void **state) {
    (void)state;
    write_text(TR_XILINX_RAM_MAP, "");
    assert_contains(synthesise(our_commands(), false), "ram_that_yosys_may_miswire");
    require(!tr_path_exists("ram.json"));
}

int main(void) {
    ADD(every_bit_reads_back_as_itself);
    ADD_LONG(the_build_stops_if_a_wide_ram_is_left);
    return run_added_tests();
}
