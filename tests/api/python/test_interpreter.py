"""What the interpreter has beyond LiteRT's, and where it differs."""

import gc
import os
import pickle
import shutil
import signal
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import tilerig
from support import (ROOT, SHAPES, SHAPES_INPUT, infer, python, faded_images, reference_outputs,
                     shared_model)
from tilerig import InputError, Interpreter


@pytest.mark.parametrize("device", ["cpu", "sim", "rtl"])
def test_each_device_gives_the_reference_outputs_and_the_command_s_cycles(device: str) -> None:
    images = faded_images(6)
    wanted = reference_outputs(images)
    assert len({scores.tobytes() for scores in wanted}) > 2
    net = Interpreter(SHAPES, device=device, check=True)
    assert [net.last_cost] == [None]
    assert np.array_equal([infer(net, image) for image in images], wanted)
    net.check()
    assert net.last_cost and net.last_cost.seconds > 0
    assert net.last_cost.cycles == tilerig.run(SHAPES, device=device)[-1].get("cycles", 0)


def test_the_default_device_is_the_cpu_unless_hardware_is_named() -> None:
    assert Interpreter(SHAPES).device == "cpu"
    net = Interpreter(SHAPES, hw="ulx3s")
    infer(net, np.load(SHAPES_INPUT))
    assert net.device == "sim" and net.hardware_name == "ulx3s" and net.last_cost
    assert net.last_cost.cycles == tilerig.run(SHAPES, device="sim", hw="ulx3s")[-1]["cycles"]


def test_a_board_s_folder_is_found_after_a_change_of_directory(
        monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(ROOT / "tests/stored_boards/small-ecp5", "lab/ulx3s")
    python("-m", "tilerig", "compile", SHAPES, "--hw", "lab/ulx3s", "-o", "a.tilerig", check=True)
    net = Interpreter(SHAPES, hw=Path("lab/ulx3s"))
    monkeypatch.chdir("lab")
    net.save("b.tilerig")
    assert Path("b.tilerig").read_bytes() == Path("../a.tilerig").read_bytes()
    with pytest.raises(InputError, match="write ./ulx3s for the folder"):
        Interpreter(SHAPES, hw="ulx3s")


def test_a_log_from_tune_applies_and_another_is_refused() -> None:
    tilerig.tune(SHAPES, device="cpu", trials=1, log="cpu.log")
    assert infer(Interpreter(SHAPES, log=Path("cpu.log")), np.load(SHAPES_INPUT)).argmax() == 2
    with pytest.raises(InputError, match="cpu.log has no working record"):
        Interpreter(SHAPES, device="sim", log="cpu.log")


def test_a_bundle_is_the_command_s_and_runs_as_its_model_does() -> None:
    image, model = np.load(SHAPES_INPUT), Interpreter(SHAPES, hw="ulx3s")
    model.save("saved.tilerig")
    python("-m", "tilerig", "compile", SHAPES, "--hw", "ulx3s", "-o", "shapes.tilerig", check=True)
    content = Path("shapes.tilerig").read_bytes()
    assert Path("saved.tilerig").read_bytes() == content
    for net in (Interpreter("shapes.tilerig"), Interpreter(model_content=content)):
        assert net.device == "sim" and net.get_signature_list() == {}
        assert repr(net.get_input_details()) == repr(model.get_input_details())
        last, = model.get_output_details()
        last["index"] = 1
        assert repr(net.get_output_details()) == repr([last])
        assert np.array_equal(infer(net, image), infer(model, image))
        net.check()
    with pytest.raises(InputError, match="^model_content.*damaged"):
        Interpreter(model_content=content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(InputError, match="hardware"):
        Interpreter("shapes.tilerig", hw="pynq")


def test_an_onnx_model_has_its_own_layout() -> None:
    model = shared_model("onnx_resnet8_qdq")
    net = Interpreter(model_content=model.read_bytes(), check=True)
    first, last = net.get_tensor_details()
    assert (first["index"], first["dtype"], first["quantization"]) == (0, np.float32, (0.0, 0))
    assert (first["shape"].tolist(), last["index"]) == ([1, 3, 32, 32], 1)
    result = infer(net, np.load(model.with_name("inputs.npy"))[0])
    assert result.argmax() == np.load(model.with_name("outputs.npy"))[0].argmax()


@pytest.mark.parametrize("device, options", [
    ("ftdi", []), pytest.param("serial:/dev/ttyEMU1", ["--serial"], marks=pytest.mark.long)])
def test_an_emulated_board_gives_its_link_s_cost(device: str, options: list[str]) -> None:
    done = python("-m", "tilerig", "board", "emulate", "ulx3s", *options, "--",
                  sys.executable, "-B", "-c", """if True:
        import sys, numpy, tilerig
        for turn in range(2):
            with tilerig.Interpreter(sys.argv[1], device=sys.argv[3]) as net:
                net.allocate_tensors()
                net.set_tensor(0, numpy.load(sys.argv[2]))
                net.invoke()
                scores = net.get_tensor(net.get_output_details()[0]["index"])
                print(scores.argmax(), net.last_cost.link_bytes > net.get_tensor(0).size)
        """, SHAPES, SHAPES_INPUT, device)
    assert done.stdout == "2 True\n" * 2, done.stderr


def test_any_layout_of_a_value_will_do_and_results_are_copies() -> None:
    images = faded_images(2)
    net = Interpreter(SHAPES, num_threads=5000)
    results = [infer(net, np.asfortranarray(image)) for image in images]
    assert np.array_equal(results, reference_outputs(images))


def test_two_inputs_keep_their_order() -> None:
    model = shared_model("ops/sub")
    net = Interpreter(model_content=model.read_bytes())
    net.allocate_tensors()
    net.set_tensor(net.get_input_details()[1]["index"], np.load(model.with_name("inputs_1.npy"))[0])
    result = infer(net, np.load(model.with_name("inputs.npy"))[0])
    assert np.array_equal(result, np.load(model.with_name("outputs.npy"))[0])


@pytest.mark.parametrize("arguments, sentence", [
    ({"model_path": "none.tflite"}, "cannot read none.tflite: No such file"),
    ({"model_path": "a\0b"}, "null character"),
    ({"model_content": SHAPES.read_bytes()[:999]}, "^model_content: the model is cut off"),
    ({"model_path": SHAPES, "device": "abacus"}, "abacus"),
    ({"model_path": SHAPES, "hw": "abacus"}, "abacus"),
])
def test_bad_input_raises_our_sentence(arguments: dict[str, Any], sentence: str) -> None:
    with pytest.raises(InputError, match=sentence) as caught:
        Interpreter(**arguments)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.status) == (str(caught.value), "bad_input")


def test_what_only_litert_can_do_is_refused_with_the_cause() -> None:
    net = Interpreter(SHAPES)
    net.allocate_tensors()
    with pytest.raises(RuntimeError, match=r'"image" from \(1, 32, 32, 1\) to \(8, 32, 32, 1\)'):
        net.resize_tensor_input(0, [8, 32, 32, 1])
    with pytest.raises(ValueError, match="tensor 3 is no input"):
        net.get_tensor(3)
    with pytest.raises(ValueError, match="device="):
        Interpreter(SHAPES, experimental_delegates=[object()])
    with pytest.raises(ValueError, match="libedgetpu"):
        tilerig.load_delegate("libedgetpu.so.1")


def test_damaged_signatures_are_refused() -> None:
    file = bytearray(shared_model("hello_world").read_bytes())
    struct.pack_into("<I", file, file.index(b"serving_default\0") - 4, 1 << 30)
    net = Interpreter(model_content=bytes(file))
    with pytest.raises(InputError, match="signatures are damaged"):
        net.get_signature_list()


def test_views_outlive_the_interpreter() -> None:
    with Interpreter(SHAPES) as net:
        wanted = infer(net, np.load(SHAPES_INPUT))
        view = net.tensor(net.get_output_details()[0]["index"])()
    net.close()
    with pytest.raises(RuntimeError, match="closed"):
        net.invoke()
    del net
    gc.collect()
    assert np.array_equal(view, wanted)


def test_collecting_a_cycle_frees_the_device() -> None:
    before = len(os.listdir("/proc/self/task"))
    cycle: list[object] = [Interpreter(shared_model("vww"), num_threads=2)]
    if len(os.listdir("/proc/self/task")) == before:
        pytest.skip("the device started no thread")
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert len(os.listdir("/proc/self/task")) <= before


def test_threads_share_a_signature_runner() -> None:
    model = shared_model("streaming_wakeword")
    inputs, outputs = (np.load(model.with_name(name)) for name in ("inputs.npy", "outputs.npy"))
    runner = Interpreter(model, device="sim").get_signature_runner()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda x: runner(input_1=x)["dense"], [*inputs] * 10))
    assert np.array_equal(results, [*outputs] * 10)


@pytest.mark.parametrize("device", ["cpu", "sim", "rtl"])
def test_threads_run_interpreters_of_their_own(device: str) -> None:
    images = faded_images(8)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda x: infer(Interpreter(SHAPES, device=device), x), images))
    assert np.array_equal(results, reference_outputs(images))


def test_close_waits_for_another_thread_s_run() -> None:
    net = Interpreter(SHAPES, device="rtl")
    infer(net, np.load(SHAPES_INPUT))
    threading.Timer(0.05, net.close).start()
    with pytest.raises(RuntimeError, match="closed"):
        while True:
            net.invoke()


def test_a_forked_process_and_a_daemon_thread_end_cleanly() -> None:
    done = python("-c", """if True:
        import os, sys, threading, tilerig
        net = tilerig.Interpreter(sys.argv[1], num_threads=2)
        net.allocate_tensors()
        net.invoke()
        if os.fork() == 0:
            net.invoke()
            net.close()
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        threading.Thread(target=lambda: [net.invoke() for _ in range(10**9)], daemon=True).start()
        """, shared_model("vww"))
    assert (done.returncode, done.stdout) == (0, "7\n"), done.stderr


def test_a_process_that_is_forked_during_another_thread_s_call_can_invoke() -> None:
    done = python("-c", """if True:
        import os, signal, sys, threading, tilerig
        net = tilerig.Interpreter(sys.argv[1])
        net.allocate_tensors()
        inside, leave = threading.Event(), threading.Event()

        def call():
            with net._network.lock:
                inside.set()
                leave.wait()

        threading.Thread(target=call).start()
        inside.wait()
        if os.fork() == 0:
            signal.alarm(120)
            net.invoke()
            os._exit(7)
        leave.set()
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """, SHAPES)
    assert (done.returncode, done.stdout) == (0, "7\n"), done.stderr


def test_a_forked_process_refuses_a_model_that_was_replaced_by_one_of_its_shape() -> None:
    for name in ("model.tflite", "retrained.tflite"):
        Path(name).write_bytes(SHAPES.read_bytes())
    done = python("-c", """if True:
        import os, tilerig
        net = tilerig.Interpreter("model.tflite")
        net.allocate_tensors()
        os.replace("retrained.tflite", "model.tflite")
        if os.fork() == 0:
            net.invoke()
        else:
            os.wait()
        """)
    assert "RuntimeError: the model's file has changed" in done.stderr


def test_ctrl_c_from_another_thread_stops_a_run_and_the_next_is_right() -> None:
    """The other thread gets the GIL only if `invoke` releases it."""
    model = shared_model("vww")
    net = Interpreter(model, device="rtl")
    net.allocate_tensors()
    frames: list[str] = []

    def on_interrupt(number: int, frame: Any) -> None:
        frames.append(frame.f_code.co_name)
        with pytest.raises(RuntimeError, match="signal handler"):
            net.close()
        raise KeyboardInterrupt

    def interrupt() -> None:
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    started, interval = threading.Event(), sys.getswitchinterval()
    handler = signal.signal(signal.SIGINT, on_interrupt)
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            started.set()
            net.invoke()
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    assert frames == ["_catch_signals"]  # That is, before the C call had returned.
    result = infer(net, np.load(model.with_name("inputs.npy"))[0])
    assert np.array_equal(result, np.load(model.with_name("outputs.npy"))[0])
