"""A script that is written for LiteRT does the same with only its import changed."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, SHAPES, python, faded_images, reference_outputs, shared_model

SCRIPT = Path(__file__).with_name("litert_script.py")
LITERT = ROOT / "build/litert"
# Among them are uint8 and float ends, a variable batch, a signature and an input that is not first.
MODELS = ["kws", "hello_world", "micro_speech", "ops/add_broadcast_constant", "ops/conv_uint8",
          "ops/dequantize", "ops/quantize_float"]


def run_on_tilerig(model: Path, inputs: Path) -> str:
    Path("changed.py").write_text(
        SCRIPT.read_text().replace("from ai_edge_litert.interpreter import", "from tilerig import"))
    done = python("changed.py", model, inputs, "ours.npy")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_example_gives_the_reference_outputs() -> None:
    wanted = reference_outputs(faded_images(4))
    run_on_tilerig(SHAPES, Path("images.npy"))
    assert np.array_equal(np.load("ours.npy"), wanted)


def test_kws_gives_the_stored_outputs() -> None:
    model = shared_model("kws")
    run_on_tilerig(model, model.with_name("inputs.npy"))
    assert np.array_equal(np.load("ours.npy"), np.load(model.with_name("outputs.npy")))


@pytest.mark.long
@pytest.mark.skipif(not (LITERT / "installed.txt").exists(), reason="LiteRT is not installed")
@pytest.mark.parametrize("name", ["shapes", *MODELS])
def test_details_results_and_exceptions_are_litert_s(name: str) -> None:
    model = SHAPES if name == "shapes" else shared_model(name)
    inputs = model.with_name("shapes_input.npy" if name == "shapes" else "inputs.npy")
    theirs = subprocess.run([LITERT / "bin/python", "-I", SCRIPT, model, inputs, "theirs.npy"],
                            stdout=subprocess.PIPE, text=True, check=True).stdout
    assert run_on_tilerig(model, inputs).splitlines() == theirs.splitlines()
    assert Path("ours.npy").read_bytes() == Path("theirs.npy").read_bytes()
