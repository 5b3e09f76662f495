"""Counts how many of the core's mutants `tilerig verify` catches. Exits 1 below 95%."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import netlist
from netlist import Mutant
from proof import is_proved_equivalent

HERE = Path(__file__).resolve().parent
TARGET_PERCENT = 95
FIRST_PART = 0.1  # Most mutants fail in this part of a run, and so need no attempt at a proof.
CAUGHT, SURVIVES, PROVED = "caught", "SURVIVES", "equivalent by proof"
ARGUED = {"equivalent": "equivalent by argument", "speed": "only speed by argument"}
# verify reports these as failures, but the host can cause them too.
NOT_CHECKS = ("the model crashed", "the model's clock has stood still")


def read_arguments(path: Path) -> dict[str, str]:
    """Gives each listed mutant's verdict by its name."""
    verdicts = {}
    for paragraph in path.read_text().split("\n\n"):
        lines = [line for line in paragraph.splitlines() if not line.startswith("#")]
        names = {name: ARGUED[kind] for kind, _, name in (line.partition(": ") for line in lines)
                 if kind in ARGUED}
        if lines and not 0 < len(names) < len(lines):
            raise RuntimeError(f"{path}: '{lines[0]}' needs a kind, a name and an argument")
        verdicts.update(names)
    return verdicts


@dataclass
class Campaign:
    tilerig: Path
    work: Path
    rtl: Path
    argued: dict[str, str]
    first_seconds: float = 0

    def verify(self, number: int, *options: str) -> str | None:
        """Returns the check that failed, if any did."""
        done = subprocess.run(
            [str(self.tilerig), "verify", "--rtl", str(self.rtl), "--fail-fast", "--json",
             "--locate", "none", "--quiet", *options],
            env={**os.environ, netlist.SELECTOR: str(number)}, capture_output=True, text=True)
        log = self.work / "logs" / f"{number}.log"
        log.write_text(done.stdout + done.stderr)
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        failed = [row for row in rows if row.get("result") == "failed"]
        if done.returncode == 1 and failed and not failed[0]["error"].startswith(NOT_CHECKS):
            return f"{failed[0]['stage']}: {failed[0]['check']}"
        is_cut_short = "--budget" in options and any(row.get("cut_short") for row in rows)
        if done.returncode == 0 or (done.returncode == 1 and is_cut_short and not failed):
            return None
        raise RuntimeError(f"verify gives no verdict on mutant {number}; see {log}")

    def check_unchanged_core(self) -> None:
        self.verify(0, "--stages", "errors")  # Builds the model, which is not to be timed.
        start = time.monotonic()
        failure = self.verify(0)
        if failure:
            raise RuntimeError(f"the netlist fails without a mutation, in {failure}")
        self.first_seconds = FIRST_PART * (time.monotonic() - start)

    def judge(self, mutant: Mutant) -> tuple[str, str]:
        """Returns the verdict, and the check that caught the mutant or else its place."""
        failure = self.verify(mutant.number, "--budget", f"{self.first_seconds:.2f}")
        if not failure and is_proved_equivalent(self.work, mutant):
            return PROVED, mutant.place
        failure = failure or self.verify(mutant.number)
        if failure and mutant.name in self.argued:
            raise RuntimeError(f"the argument for '{mutant.name}' is wrong: it fails {failure}")
        return (CAUGHT, failure) if failure else (self.argued.get(mutant.name, SURVIVES),
                                                  mutant.place)


def summarise(verdicts: Counter[str]) -> bool:
    for verdict, count in verdicts.most_common():
        print(f"{count:5} {verdict}")
    caught, counted = verdicts[CAUGHT], verdicts[CAUGHT] + verdicts[SURVIVES]
    print(f"verify catches {caught} of the {counted} mutants that count "
          f"({100 * caught / max(counted, 1):.1f}%)")
    return caught > 0 and 100 * caught >= TARGET_PERCENT * counted


def run(tilerig: Path, work: Path, count: int, seed: int) -> bool:
    argued = read_arguments(HERE / "arguments.txt")
    (work / "logs").mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("TILERIG_CACHE", str(work / "cache"))
    print(f"mutants: making the netlist in {work}, and verifying it unchanged", file=sys.stderr)
    netlist.elaborate(HERE.parents[1] / "hw" / "core", work)
    mutants = netlist.list_mutants(work, count, seed)
    campaign = Campaign(tilerig, work, netlist.write_rtl(work, mutants), argued)
    campaign.check_unchanged_core()

    verdicts: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for mutant, (verdict, detail) in zip(mutants, pool.map(campaign.judge, mutants)):
            verdicts[verdict] += 1
            print(f"{mutant.number:5} {verdict}: {mutant.name} ({detail})", flush=True)
    if verdicts[SURVIVES]:
        print(f"To run one again: {netlist.SELECTOR}=NUMBER {tilerig} verify --rtl {campaign.rtl}")
    return summarise(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with tilerig")
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    args = parser.parse_args()
    if not 0 < args.count < 2 ** netlist.SELECTOR_BITS or not 0 <= args.seed < 2 ** 31:
        parser.error(f"the count must be from 1 to {2 ** netlist.SELECTOR_BITS - 1}, "
                     f"and the seed from 0 to {2 ** 31 - 1}")
    build = args.build.resolve()
    try:
        passed = run(build / "tilerig", build / "mutants" / str(args.seed), args.count, args.seed)
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"mutants: {error}", file=sys.stderr)
        return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
