"""A network on a device of its own, with an array for each input and output."""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
from collections.abc import Generator, Sequence
from ctypes import byref, c_void_p
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._library import CCost, CTensor, ShouldStop, c_string, c_strings, call, library


class Cost(NamedTuple):
    """What one inference took. The three times add up to the whole."""

    cycles: int  # 0 on a device that counts none.
    launches: int
    link_bytes: int
    seconds: float  # On the device.
    link_seconds: float
    host_seconds: float


@dataclass(frozen=True)
class Tensor:
    """An input or an output. The scale is 0 for float32."""

    name: str
    scale: float
    zero_point: int
    array: NDArray[Any]


@dataclass(frozen=True)
class Source:
    """The arguments of tilerig_open and of tilerig_network_load."""

    device: str
    device_options: Sequence[str]
    model: str | bytes  # A path, or a file's contents.
    options: Sequence[str]


def _catch_signals(raised: list[BaseException]) -> Generator[int, object, None]:
    """Its `send` is a should_stop. Python's signal handlers run when it resumes.

    A plain function would not do: they would run before its `try`, and ctypes would drop what they
    raise.
    """
    while True:
        try:
            yield len(raised)
            while True:
                yield len(raised)
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)


def _free(network: c_void_p, device: c_void_p, pid: int) -> None:
    if pid == os.getpid():  # After a fork, the parent still has their threads and their board.
        library.tilerig_network_free(network)
        library.tilerig_close(device)


class _Handles:
    """A tilerig_device and its tilerig_network, which are freed together."""

    def __init__(self, source: Source) -> None:
        self.network, self.pid = c_void_p(), os.getpid()
        device = c_void_p()
        self._raised: list[BaseException] = []
        catcher = _catch_signals(self._raised)
        next(catcher)
        self._should_stop = ShouldStop(catcher.send)
        self.is_busy = False
        self.free = weakref.finalize(self, _free, self.network, device, self.pid)
        self.free.atexit = False  # A daemon thread may still be running the network then.
        try:
            call(library.tilerig_open, c_string(source.device), c_strings(source.device_options),
                 byref(device))
            library.tilerig_set_interrupt(device, self._should_stop, None)
            self.hardware_name: str = library.tilerig_hardware_name(device).decode()
            self._load(device, source)
        except BaseException:
            self.free()
            raise

    def _load(self, device: c_void_p, source: Source) -> None:
        def load(path: str) -> None:
            self.call(library.tilerig_network_load, device, c_string(path),
                      c_strings(source.options), byref(self.network))

        if isinstance(source.model, str):
            return load(source.model)
        with tempfile.TemporaryDirectory(prefix="tilerig-") as folder:
            path = Path(folder, "model_content")
            path.write_bytes(source.model)
            try:
                load(str(path))
            except Error as error:
                error.args = (str(error).replace(folder + os.sep, ""),)
                raise

    def require_idle(self) -> None:
        if self.is_busy:
            raise RuntimeError("a signal handler cannot use the interpreter that it interrupted")

    def call(self, function: Any, *arguments: object) -> None:
        """Raises what a signal handler raised during the call, or else the call's own failure."""
        self.require_idle()
        try:
            self.is_busy = True
            if not self.free.alive:
                raise RuntimeError("the interpreter is closed")
            call(function, *arguments)
        finally:
            self.is_busy = False
            if self._raised:
                raised = self._raised.pop()
                self._raised.clear()
                raise raised from None

    def describe(self) -> tuple[list[CTensor], list[CTensor]]:
        """The inputs and the outputs. They point into the network."""
        return ([library.tilerig_network_input(self.network, i).contents
                 for i in range(library.tilerig_network_input_count(self.network))],
                [library.tilerig_network_output(self.network, i).contents
                 for i in range(library.tilerig_network_output_count(self.network))])


def _make_tensor(described: CTensor) -> Tensor:
    # NumPy cannot resize memory that it does not own, so the array never moves.
    array = np.frombuffer(bytearray(described.bytes), described.dtype.decode())
    return Tensor(described.name.decode(errors="replace"), described.scale, described.zero_point,
                  array.reshape(described.shape[:described.rank]))


def _addresses(tensors: Sequence[Tensor]) -> object:
    return (c_void_p * len(tensors))(*(tensor.array.ctypes.data for tensor in tensors))


def _file_stamp(model: str | bytes) -> tuple[int, ...]:
    """Changes when the model's file is written or replaced."""
    if isinstance(model, bytes) or not os.path.isfile(model):
        return ()
    info = os.stat(model)
    return info.st_ino, info.st_size, info.st_mtime_ns


def _sizes(handles: _Handles) -> list[list[int]]:
    return [[tensor.bytes for tensor in side] for side in handles.describe()]


class Network:
    """Its calls take `lock`, so any thread may make them."""

    def __init__(self, source: Source) -> None:
        self.lock = threading.RLock()
        self._source = source
        if isinstance(source.model, str):
            self._source = replace(source, model=os.path.abspath(source.model))
        self._stamp = _file_stamp(source.model)
        self._handles = _Handles(source)
        self.hardware_name = self._handles.hardware_name
        self._sizes = _sizes(self._handles)
        self.inputs, self.outputs = ([_make_tensor(each) for each in side]
                                     for side in self._handles.describe())
        self._addresses = _addresses(self.inputs), _addresses(self.outputs)
        _networks.add(self)

    def end_parents_turn(self) -> None:
        """A thread that was in a call during a fork does not exist in the child to finish it."""
        self.lock = threading.RLock()
        self._handles.is_busy = False

    def _usable_handles(self) -> _Handles:
        """A forked process loads the network again, because it has none of the device's threads."""
        if self._handles.pid != os.getpid() and self._handles.free.alive:
            handles = _Handles(self._source)
            if _file_stamp(self._source.model) != self._stamp or _sizes(handles) != self._sizes:
                raise RuntimeError("the model's file has changed since the parent process read it")
            self._handles = handles
        return self._handles

    def run(self) -> Cost:
        cost = CCost()
        with self.lock:
            handles = self._usable_handles()
            handles.call(library.tilerig_network_run, handles.network, *self._addresses, cost)
        return Cost(cost.cycles, cost.launches, cost.link_bytes, cost.seconds, cost.link_seconds,
                    cost.host_seconds)

    def check(self) -> None:
        with self.lock:
            handles = self._usable_handles()
            handles.call(library.tilerig_network_check, handles.network)

    def save(self, path: str) -> None:
        with self.lock:
            handles = self._usable_handles()
            handles.call(library.tilerig_network_save, handles.network, c_string(path))

    def close(self) -> None:
        with self.lock:
            self._handles.require_idle()
            self._handles.free()


def _after_fork() -> None:
    for network in _networks:
        network.end_parents_turn()


_networks: weakref.WeakSet[Network] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)
