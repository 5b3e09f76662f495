"""Has Yosys list mutants of the default core, and write one netlist that holds them all."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SELECTOR = "TILERIG_MUTANT"  # This variable of the environment chooses the mutant. 0 is none.
SELECTOR_BITS = 16

# Cells stay whole words, and modules stay apart. So a mutation applies to every instance of its
# module, as a mistake in the source does.
ELABORATE = """
hierarchy -top tr_core
proc
opt -mux_undef -undriven
wreduce
memory -nomap
opt -fine -mux_undef
wreduce
opt_clean
write_rtlil core.il
"""

WRAPPER_BODY = f"""
  logic [{SELECTOR_BITS - 1}:0] mutant;
  initial mutant = $c{SELECTOR_BITS}("atoi(getenv(\\"{SELECTOR}\\"))");
  mutated_core u_core (.*);
endmodule
"""


@dataclass(frozen=True)
class Mutant:
    number: int
    command: str  # The Yosys command that makes it, without a selector.
    name: str  # The module, cell, bit and change. It does not depend on the seed.
    place: str  # The wire and the lines of the source, for people.


def yosys(work: Path, script: str) -> None:
    (work / "script.ys").write_text(script)
    subprocess.run(["yosys", "-q", "script.ys"], cwd=work, check=True)


def elaborate(core: Path, work: Path) -> None:
    """Writes core.il. Yosys runs beside a copy of the sources, since cells' names hold paths."""
    names = sorted(path.name for path in core.glob("*.sv"))
    for name in names:
        shutil.copy(core / name, work)
    names.sort(key=lambda name: not name.endswith("_pkg.sv"))
    yosys(work, f"read_verilog -sv -defer {' '.join(names)}\n{ELABORATE}")


def parse_mutant(number: int, line: str) -> Mutant:
    words = line.split()
    pairs = list(zip(words[1::2], words[2::2]))
    options = dict(pairs)
    # Yosys names a module with many parameters by their hash, of which a few digits are enough.
    module = re.sub(r"^\$paramod\$(\w{4})\w+\\(\w+)$", r"\2@\1", options["-module"])
    module = re.sub(r"s?\d+'([01]+)", lambda bits: str(int(bits[1], 2)), module)
    module = module.removeprefix("$paramod\\").replace("\\", ",")
    change = options["-mode"] + (f"[{options['-ctrlbit']}]" if "-ctrlbit" in options else "")
    name = f"{module} {options['-cell']} {options['-port']}[{options['-portbit']}] {change}"
    wire = [f"{options['-wire']}[{options['-wirebit']}]"] if "-wire" in options else []
    lines = {re.sub(r"\.\d+-.*", "", value) for key, value in pairs if key == "-src"}
    return Mutant(number, line, name, " ".join(wire + sorted(lines)))


def list_mutants(work: Path, count: int, seed: int) -> list[Mutant]:
    yosys(work, f"read_rtlil core.il\nmutate -list {count} -seed {seed} -o mutants.ys\n")
    lines = (work / "mutants.ys").read_text().splitlines()
    return [parse_mutant(number, line) for number, line in enumerate(lines, 1)]


def give_each_output_a_wire(module: dict[str, Any]) -> None:
    """Renames the nets. Yosys lets one bit of a wire drive another, which Verilator takes for a
    loop and simulates slowly."""
    outputs = [cell["connections"][port] for cell in module["cells"].values()
               for port, direction in cell["port_directions"].items() if direction == "output"]
    module["netnames"] = {f"n{index}": {"bits": bits} for index, bits in enumerate(outputs)}
    free = 1 + max(bit for net in [*module["netnames"].values(), *module["ports"].values()]
                   for bit in net["bits"] if isinstance(bit, int))
    for name, port in module["ports"].items():
        if port["direction"] == "output":
            width = len(port["bits"])
            bits = list(range(free, free + width))
            free += width
            module["cells"][f"$drive${name}"] = {
                "type": "$pos", "connections": {"A": port["bits"], "Y": bits},
                "parameters": {"A_SIGNED": 0, "A_WIDTH": width, "Y_WIDTH": width}}
            port["bits"] = bits


def fold_repeats(verilog: str) -> str:
    """Writes `a, a, a` as `{3{a}}`, so that Verilator extends a sign in one step."""
    return re.sub(r"(?<=[{,] )(\w+(?:\[\d+\])?)((?:, \1(?=,| \}))+)",
                  lambda run: f"{{{run[2].count(',') + 1}{{{run[1]}}}}}", verilog)


def write_rtl(work: Path, mutants: list[Mutant]) -> Path:
    """Returns a folder for --rtl. Its tr_core has the real one's parameters and ports."""
    changes = "".join(f"{mutant.command} -ctrl mutant {SELECTOR_BITS} {mutant.number}\n"
                      for mutant in mutants)
    yosys(work, f"read_rtlil core.il\n{changes}flatten\nsetattr -unset keep\nopt_merge\n"
                "opt_clean -purge\nwrite_json flat.json\n")
    module = json.loads((work / "flat.json").read_text())["modules"]["tr_core"]
    give_each_output_a_wire(module)
    (work / "flat.json").write_text(json.dumps({"modules": {"mutated_core": module}}))
    yosys(work, "read_json flat.json\nwrite_verilog -noattr flat.v\n")

    rtl = work / "rtl"
    rtl.mkdir(exist_ok=True)
    # Verilator would assert this hint, and so catch mutants with a check that the RTL lacks.
    verilog = (work / "flat.v").read_text().replace("// synopsys parallel_case", "")
    (rtl / "mutated_core.v").write_text(fold_repeats(verilog))
    shutil.copy(work / "tr_pkg.sv", rtl)
    header, end, _ = (work / "tr_core.sv").read_text().partition("\n);")
    (rtl / "tr_core.sv").write_text(header + end + WRAPPER_BODY)
    return rtl
