#!/usr/bin/env python3
"""Runs `tilerig verify` on each bug of rtl.txt, and checks the instruction that it names.

All bugs are planted in one copy of hw/, and a file in the working folder chooses among them. So
each machine is Verilated only once. Exits 1 unless every bug is caught, and no name is wrong.

usage: verify.py [BUG...]
"""
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(ROOT / "build/tilerig")
OBSERVE = str(ROOT / "build/tests/planted_observe")
WORK = ROOT / "build/planted/verify"

NO_ANSWER = "no answer"  # The board was silent, or one of its assertions stopped the emulator.
STREAM_STAGES = "vectors,random,extremes,limits,addresses,back-pressure"

SELECTOR = """
  function automatic int read_planted();
    int file, number = 0;
    file = $fopen("planted", "r");
    if ($fscanf(file, "%d", number) != 1) $fatal(1, "no bug is chosen");
    $fclose(file);
    return number;
  endfunction
  int planted = read_planted();
endpackage
"""

Bug = dict[str, str]
Finding = dict[str, Any]


def read_bugs() -> list[Bug]:
    bugs: list[Bug] = []
    for line in (ROOT / "tests/planted/rtl.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            key, value = line.split(None, 1)
            if key == "bug":
                bugs.append({"number": str(len(bugs) + 1)})
            bugs[-1][key] = value
    return bugs


def plant(text: str, bugs: list[Bug]) -> str:
    """Replaces each bug's `old` by a choice between that and `new`."""
    def start(bug: Bug) -> int:
        before = bug["after"] + " " if "after" in bug else ""
        if text.count(before + bug["old"]) != 1:
            sys.exit(f"{bug['file']} must have '{before}{bug['old']}' once")
        return text.index(before + bug["old"]) + len(before)

    for at, bug in sorted(((start(bug), bug) for bug in bugs), key=lambda pair: -pair[0]):
        choice = f"(tr_pkg::planted == {bug['number']} ? ({bug['new']}) : ({bug['old']}))"
        text = text[:at] + choice + text[at + len(bug["old"]):]
    return re.sub(r"localparam int (\w+)(?= = .*tr_pkg::planted)", r"int \1; assign \1", text)


def make_rtl(bugs: list[Bug], family: str) -> Path:
    rtl = WORK / f"hw-{family}"
    shutil.rmtree(rtl, ignore_errors=True)
    shutil.copytree(ROOT / "hw", rtl)
    for file in {bug["file"] for bug in bugs}:
        own = [bug for bug in bugs if bug["file"] == file]
        (rtl / file.removeprefix("hw/")).write_text(plant((ROOT / file).read_text(), own))
    for name, old, new in (("tr_pkg.sv", "endpackage\n", SELECTOR),
                           ("tr_core.sv", "FamilyGeneric", f"Family{family}")):
        (rtl / "core" / name).write_text((rtl / "core" / name).read_text().replace(old, new))
    shutil.copy(ROOT / "tests/planted/witness.sv", rtl / "core")
    return rtl


def run(command: list[str], folder: Path, number: str) -> "subprocess.CompletedProcess[str]":
    (folder / "planted").write_text(number)
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def verify(bug: Bug, rtl: Path, folder: Path, number: str, *options: str) -> list[dict[str, Any]]:
    """Returns the rows of the stages that failed."""
    command = [PROGRAM, "verify", "--fail-fast", "--locate", "case", "--failures", ".", "--json"]
    command += [*bug.get("verify", "").split(), *options]
    if "board" in bug:
        emulate = [PROGRAM, "board", "emulate", *bug["board"].split(), "--rtl", str(rtl)]
        command = [*emulate, "--", *command, "-d", "ftdi"]
    else:
        command += ["--rtl", str(rtl)]
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    ran = run(command, folder, number)
    (folder / "log").write_text(ran.stdout + ran.stderr)
    rows = [json.loads(line) for line in ran.stdout.splitlines()]
    failed = [row for row in rows if row["result"] == "failed"]
    if ran.returncode == 1 and not rows and "board" in bug:
        return [{"stage": NO_ANSWER}]
    if ran.returncode != int(bool(failed)):
        sys.exit(f"verify gave no verdict; see {folder}/log")
    return failed


@dataclass
class Events:
    """What each instruction did in one run."""
    stages: dict[int, str] = field(default_factory=dict)
    starts: dict[int, int] = field(default_factory=dict)
    ends: dict[int, int] = field(default_factory=dict)
    writes: dict[int, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))


def observe(command: list[str], folder: Path, number: str) -> Events:
    ran = run([OBSERVE, "events", *command], folder, number)
    ran.check_returncode()
    events = Events()
    for line in ran.stdout.splitlines():
        kind, insn, cycle, rest = line.split()
        if kind == "write":
            events.writes[int(insn)].append((int(cycle), rest))
        else:
            (events.starts if kind == "start" else events.ends)[int(insn)] = int(cycle)
        if kind == "start":
            events.stages[int(insn)] = rest
    return events


def first_difference(good: Events, bad: Events, insn: int) -> int | None:
    """The cycle in which the bad core's writes for an instruction depart from the good core's."""
    right, seen = good.writes[insn], bad.writes[insn]
    for number, (cycle, write) in enumerate(seen):
        if number >= len(right) or write != right[number][1]:
            return cycle
    return bad.ends.get(insn) if len(seen) < len(right) else None


def first_affected(bug: Bug, good: Events, bad: Events) -> int | None:
    differences = [(cycle, insn) for insn in bad.starts
                   if (cycle := first_difference(good, bad, insn)) is not None]
    unfinished = [(end, insn) for insn, end in good.ends.items() if insn not in bad.ends]
    later = [(end, insn) for insn, end in good.ends.items() if bad.ends.get(insn, 0) > end]
    if "early" in bug:
        # The bug ends an instruction too soon, which shows in one that has waited for it.
        shown = bad.starts[min(differences)[1]] if differences else max(bad.starts.values())
        return max(insn for insn, end in bad.ends.items()
                   if bad.stages[insn] == bug["early"] and end <= shown and bad.writes[insn])
    candidates = differences or unfinished or later
    return min(candidates)[1] if candidates else None


def judge(finding: Finding, truth: int | None) -> str:
    if "instruction" not in finding:
        return "unnamed"
    return "right" if finding["instruction"] == truth else "WRONG"


def check_names(bug: Bug, finding: Finding, rtl: Path, folder: Path) -> tuple[str, str, str]:
    """Returns the verdicts with the probes and by bisection, and a remark."""
    if "instruction" not in finding:
        return "unnamed", "unnamed", ""
    remark = f"{finding['kind']}, {finding['stage']} stage, instruction {finding['instruction']}"
    replay = re.search(r"-d rtl --seed (\d+)(?: --back-pressure (\d+))?", finding["text"])
    if not replay:
        return "unchecked", "unchecked", remark
    command = [str(rtl), replay[1], replay[2] or "0", "verify.rtl"]
    if finding.get("needs_earlier"):
        command.append("verify.rtl/shrunk/slice-1")
    good, bad = observe(command, folder, "0"), observe(command, folder, bug["number"])
    truth = first_affected(bug, good, bad)
    bisection = json.loads(run([OBSERVE, "bisect", *command], folder, bug["number"]).stdout)
    remark += (f" of {len(good.ends)} (truly {truth}, by bisection {bisection.get('instruction')}),"
               f" shrunk to {finding.get('shrunk_instructions')}")
    return judge(finding, truth), judge(bisection, truth), remark


def check_with_witness(bug: Bug, finding: Finding, folder: Path) -> tuple[str, str, str]:
    """As check_names, for a name that comes from a check of `verify` or from the emulator."""
    log = (folder / "log").read_text()
    if hang := re.search(r"the (\w+) stage hangs at instruction (\d+)", log):
        finding = {"kind": "hang", "stage": hang[1], "instruction": int(hang[2])}
    if "instruction" not in finding:
        part = re.search(r"the (\w+) is at fault|is in the board's (\w+)|but its (link) has", log)
        if not part:
            return "unnamed", "-", ""
        named = next(filter(None, part.groups()))
        truth = {"link": "link", "mem": "memory", "core": "core"}[bug["file"].split("/")[1]]
        return "part" if named == truth else "WRONG", "-", f"the {named}"
    witness = folder / "witness"
    lines = witness.read_text().splitlines() if witness.exists() else []
    events = [line.split()[1:] for line in lines if line.split()[0] == bug.get("witness")]
    # Every soft reset is a `cut`, and the run ends at the one that does harm.
    truths = events[-1 if bug["witness"] == "cut" else 0] if events else []
    number = finding["instruction"]
    is_right = {f"{finding['stage']}:{number}", f"any:{number}"} & set(truths)
    remark = (f"{finding['kind']}, {finding['stage']} stage, instruction {number} "
              f"(truly {' or '.join(truths) or 'none'})")
    return "right" if is_right else "WRONG", "-", remark


def main() -> int:
    every = read_bugs()
    bugs = [bug for bug in every if bug["bug"] in sys.argv[1:] or len(sys.argv) == 1]
    if unknown := set(sys.argv[1:]) - {bug["bug"] for bug in bugs}:
        sys.exit(f"rtl.txt has no bug {', '.join(sorted(unknown))}")
    WORK.mkdir(parents=True, exist_ok=True)
    passed: set[tuple[str | None, ...]] = set()
    results = []
    print(f"{'bug':<27}{'caught by':<15}{'probes':<9}{'bisection':<11}")
    for bug in bugs:
        rtl, folder = make_rtl(every, bug.get("family", "Generic")), WORK / bug["bug"]
        failed = verify(bug, rtl, folder, bug["number"])
        stage = failed[0]["stage"] if failed else "SURVIVES"
        control = (bug.get("family"), bug.get("board"), bug.get("verify"), stage)
        if failed and control not in passed:
            only = [] if stage == NO_ANSWER else ["--stages", stage]
            if verify(bug, rtl, WORK / "no-bug", "0", *only):
                sys.exit(f"verify fails without a bug; see {WORK}/no-bug/log")
            passed.add(control)
        has_case = "board" not in bug and "witness" not in bug
        if failed and has_case and failed[0].get("finding", {}).get("method", "check") == "check":
            # Without --fail-fast, the stages that run legal streams would have gone on.
            failed = verify(bug, rtl, folder, bug["number"], "--stages", STREAM_STAGES)
        finding = failed[0].get("finding", {}) if failed else {}
        probes, bisection, remark = (check_names(bug, finding, rtl, folder) if has_case
                                     else check_with_witness(bug, finding, folder))
        print(f"{bug['bug']:<27}{stage:<15}{probes:<9}{bisection:<11}{remark}", flush=True)
        results.append((stage != "SURVIVES", probes, bisection))
    caught, with_probes, by_bisection = zip(*results)
    print(f"{sum(caught)} of {len(bugs)} caught; the instruction is right for "
          f"{with_probes.count('right')} with the probes, and {by_bisection.count('right')} by "
          f"bisection. For {with_probes.count('part')} more, only the faulty part is named. "
          f"The logs are in {WORK}.")
    return int(not all(caught) or "WRONG" in with_probes)


if __name__ == "__main__":
    sys.exit(main())
