"""Follows docs/tutorial.md, and compares the output with what it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tilerig
from support import ROOT


def without_host_times(line: str) -> str:
    """A busy host may also probe the link, which moves a few more bytes."""
    return re.sub(r"\d[\d.,]*", "N", line) if re.search("[Tt]he (host|link)", line) else line


def missing_lines(shown: str, printed: str) -> list[str]:
    lines = {without_host_times(line) for line in printed.splitlines()}
    return [line for line in shown.splitlines()
            if line != "..." and without_host_times(line) not in lines]


def test_only_the_hosts_times_may_differ() -> None:
    shown = "total 10 0.5 ms\n...\nThe host takes 0.1 ms\n"
    assert missing_lines(shown, "total 10 0.5 ms\nmore\nThe host takes 0.2 ms\n") == []
    assert missing_lines(shown, "total 10 0.6 ms\nThe host takes 0.1 ms\n") == ["total 10 0.5 ms"]


@pytest.mark.long
def test_the_tutorial_prints_what_it_shows(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("examples").symlink_to(ROOT / "examples")
    Path("bin").mkdir()
    Path("bin/python").symlink_to(sys.executable)
    Path("bin/tilerig").symlink_to(Path(tilerig.__file__).parent / "tilerig")
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    page = (ROOT / "docs/tutorial.md").read_text()
    # tests/install_python.sh installs the package, as the first block does.
    _, (_, setup), *blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S)
    subprocess.run(["bash", "-ec", setup], check=True)
    monkeypatch.chdir("tutorial")
    printed, compared = "", 0
    for kind, text in blocks:
        if kind == "python":
            Path("classify.py").write_text(text)
        elif kind == "sh":
            printed = subprocess.run(["bash", "-ec", text], stdout=subprocess.PIPE, text=True,
                                     check=True).stdout
        else:
            assert missing_lines(text, printed) == [], printed
            compared += 1
    assert compared >= 5
