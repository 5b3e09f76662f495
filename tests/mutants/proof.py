"""Has Yosys prove that a mutant is equivalent to the core."""

from __future__ import annotations

import subprocess
from pathlib import Path

from netlist import Mutant

SOLVER_SECONDS = 5

# Registers and memories become ports. So the proof is that, from any state and for any inputs, both
# cores have the same outputs and the same next state. It fails for a mutant that differs only in a
# state that cannot be reached, or in stored bits that nothing reads. To spare the solver, the ports
# that the mutation has no path to are dropped.
PROVE = f"""
flatten
setattr -unset keep
opt_expr -keepdc
opt_clean -purge
dffunmap
rename -enumerate t:$dff
expose -evert t:$dff t:$mem_v2
delete -output o:* w:mutant %co* %d
setattr -set keep 1 w:mutant
delete -port w:mutant
opt_clean -purge
copy tr_core mutated
cd tr_core
connect -set mutant 1'b0
cd mutated
connect -set mutant 1'b1
cd ..
miter -equiv -flatten tr_core mutated miter
hierarchy -top miter
opt_merge
opt_clean
sat -verify -timeout {SOLVER_SECONDS} -prove trigger 0
"""


def is_proved_equivalent(work: Path, mutant: Mutant) -> bool:
    script = work / "logs" / f"{mutant.number}.ys"
    script.write_text(f"read_rtlil core.il\n{mutant.command} -ctrl mutant 1 1\n{PROVE}")
    done = subprocess.run(["yosys", "-q", script], cwd=work, capture_output=True, text=True)
    if done.returncode and "Called with -verify" not in done.stderr:
        raise RuntimeError(f"Yosys cannot run {script}: {done.stderr}")
    return done.returncode == 0
