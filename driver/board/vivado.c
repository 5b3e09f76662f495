#include "driver/board/vivado.h"

void tr_vivado_script(const char *part, const char *bitstream, tr_buffer *script) {
    tr_buffer_printf(
        script,
        "# Routes the netlist from Yosys: vivado -mode batch -source vivado.tcl\n"
        "# tilerig's authors have never run this script.\n"
        "cd [file dirname [file normalize [info script]]]\n"
        "read_edif top.edif\n"
        "read_xdc sources/pins.xdc\n"
        "link_design -part %s -top top\n"
        "opt_design\n"
        "place_design\n"
        "phys_opt_design\n"
        "route_design\n"
        "report_utilization -file utilization.txt\n"
        "report_timing_summary -file timing.txt\n"
        "foreach check {setup hold} {\n"
        "  set worst [get_timing_paths -$check -max_paths 1]\n"
        "  set slack {}\n"
        "  if {[llength $worst]} { set slack [get_property SLACK $worst] }\n"
        "  if {![string is double -strict $slack] || $slack < 0} {\n"
        "    puts \"ERROR: timing fails: the worst $check slack is '$slack' ns; see timing.txt\"\n"
        "    exit 1\n"
        "  }\n"
        "}\n"
        "write_bitstream -force %s\n",
        part, bitstream);
}
