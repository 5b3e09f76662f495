"""LiteRT's `Interpreter`, on tilerig's devices."""

from __future__ import annotations

import enum
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._commands import PathName
from ._network import Cost, Network, Source
from ._tflite import Signature, TensorDetails, TfliteFile, has_magic, make_details

__all__ = ["Interpreter", "OpResolverType", "SignatureRunner", "TensorDetails", "load_delegate"]

_NO_DELEGATES = "tilerig takes no delegates; choose the accelerator with device="
_BUNDLE_MAGIC = b"TILERIG\x1a"
_MAX_THREADS = 1024


class OpResolverType(enum.Enum):
    """All have one meaning here: the results are those of LiteRT's reference kernels."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: str, options: Mapping[str, object] | None = None) -> NoReturn:
    """Raises ValueError, as LiteRT does for a delegate whose hardware is absent."""
    raise ValueError(f"cannot load {library}: {_NO_DELEGATES}")


def _choose_model(path: PathName | None, content: bytes | None) -> str | bytes:
    if bool(path) == bool(content):
        raise ValueError("give either model_path or model_content")
    if path:
        return os.fsdecode(path)
    return content if isinstance(content, bytes) else bytes(memoryview(content or b""))


def _read_start(model: str | bytes) -> bytes:
    """A file that cannot be read is left for libtilerig to refuse, and a pipe for it to read."""
    if isinstance(model, bytes):
        return model[:8]
    if not (os.path.isfile(model) and os.access(model, os.R_OK)):
        return b""
    with open(model, "rb") as file:
        return file.read(8)


def _format_options(**options: PathName | int | None) -> list[str]:
    return [f"{name}={int(value) if isinstance(value, int) else os.fsdecode(value)}"
            for name, value in options.items() if value is not None]


class Interpreter:
    """Runs a quantised model or a bundle, with the calls of LiteRT's interpreter.

    `device`, `hw`, `log`, `portable`, `rtl` and `seed` are the options of `tilerig run`. The
    default device is "cpu", or "sim" for a bundle or with `hw`. With `check`, each run of a model
    is compared with the reference. LiteRT's experimental options change nothing.
    """

    def __init__(
        self,
        model_path: PathName | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
        *,
        device: str | None = None,
        hw: PathName | None = None,
        log: PathName | None = None,
        check: bool = False,
        portable: bool = False,
        rtl: PathName | None = None,
        seed: int | None = None,
    ) -> None:
        if experimental_delegates:
            raise ValueError(_NO_DELEGATES)
        if not isinstance(experimental_op_resolver_type, enum.Enum):
            raise ValueError(f"{experimental_op_resolver_type!r} is no OpResolverType")
        if num_threads is not None and not (isinstance(num_threads, int) and num_threads >= 1):
            raise ValueError(f"num_threads must be an int of 1 or more, not {num_threads!r}")
        model = _choose_model(model_path, model_content)
        start = _read_start(model)
        if device is None:
            device = "sim" if hw or start == _BUNDLE_MAGIC else "cpu"
        # A log's records hold for the threads that `tune` had, which are by default all.
        threads = min(num_threads, _MAX_THREADS) if num_threads else None if log else 1
        self._network = network = Network(Source(
            device, _format_options(hw=hw, threads=threads, portable=portable, rtl=rtl, seed=seed),
            model, _format_options(log=log, check=check or None)))
        self._device = device
        self._file: TfliteFile | None = None
        count = len(network.inputs)
        self._inputs = list(range(count))
        self._outputs = list(range(count, count + len(network.outputs)))
        if has_magic(start):
            self._file = TfliteFile(model if isinstance(model, bytes) else Path(model).read_bytes())
            self._inputs, self._outputs = self._file.inputs, self._file.outputs
        self._tensors = dict(zip(self._outputs + self._inputs, network.outputs + network.inputs))
        self._is_allocated = False
        self._last_cost: Cost | None = None

    def allocate_tensors(self) -> None:
        """Must come before the tensors are used, as in LiteRT."""
        self._is_allocated = True

    def _details(self, indices: list[int]) -> list[TensorDetails]:
        if self._file:
            return self._file.details(indices)
        return [make_details(tensor.name, index, tensor.array.shape, tensor.array.dtype.type,
                             [tensor.scale] if tensor.scale else [],
                             [tensor.zero_point] if tensor.scale else [])
                for index in indices for tensor in [self._tensors[index]]]

    def get_input_details(self) -> list[TensorDetails]:
        return self._details(self._inputs)

    def get_output_details(self) -> list[TensorDetails]:
        return self._details(self._outputs)

    def get_tensor_details(self, subgraph_index: int = 0) -> list[TensorDetails]:
        """Every tensor of a TFLite file; the inputs and outputs of any other."""
        _require_first_subgraph(subgraph_index)
        return self._file.details(None) if self._file else self._details(sorted(self._tensors))

    def num_subgraphs(self) -> int:
        return self._file.subgraph_count if self._file else 1

    def _array(self, tensor_index: SupportsIndex) -> NDArray[Any]:
        index = operator.index(tensor_index)
        if index not in self._tensors:
            raise ValueError(f"tensor {index} is no input {self._inputs} or output {self._outputs}"
                             ", and tilerig keeps only those")
        if not self._is_allocated:
            raise ValueError("the tensors are not allocated; call allocate_tensors() first")
        return self._tensors[index].array

    def set_tensor(self, tensor_index: SupportsIndex, value: ArrayLike) -> None:
        """Copies the value, which must have the tensor's own type and shape."""
        array, given = self._array(tensor_index), np.asarray(value)
        if given.dtype.type is not array.dtype.type or given.shape != array.shape:
            name = self._tensors[operator.index(tensor_index)].name
            raise ValueError(f'cannot set tensor {tensor_index}, "{name}": it is {array.dtype} '
                             f"{array.shape}, but the value is {given.dtype} {given.shape}")
        with self._network.lock:
            array[...] = given

    def get_tensor(self, tensor_index: SupportsIndex, subgraph_index: int = 0) -> NDArray[Any]:
        """Gives a copy of an input or an output."""
        _require_first_subgraph(subgraph_index)
        with self._network.lock:
            return self._array(tensor_index).copy()

    def tensor(self, tensor_index: SupportsIndex) -> Callable[[], NDArray[Any]]:
        """Gives a function that returns a view of the tensor. The view stays valid for good."""
        return lambda: self._array(tensor_index).view()

    def resize_tensor_input(self, input_index: SupportsIndex, tensor_size: ArrayLike,
                            strict: bool = False) -> None:
        """Accepts only the shape that the input has."""
        index, size = operator.index(input_index), np.array(tensor_size, np.int32)
        if size.ndim != 1:
            raise ValueError(f"a shape has one dimension, not {size.ndim}")
        if index not in self._inputs:
            raise RuntimeError(f"tensor {index} is no input {self._inputs}")
        tensor, wanted = self._tensors[index], tuple(size.tolist())
        if wanted != tensor.array.shape:
            raise RuntimeError(
                f'cannot resize "{tensor.name}" from {tensor.array.shape} to {wanted}: tilerig '
                "compiles for fixed shapes; invoke once for each sample, or convert the model "
                "with that shape")

    def invoke(self) -> None:
        """Runs one inference. Other threads run meanwhile, and Ctrl-C stops it."""
        if not self._is_allocated:
            raise RuntimeError("the tensors are not allocated; call allocate_tensors() first")
        self._last_cost = self._network.run()

    def reset_all_variables(self) -> None:
        """There are none to reset, because a model with variables is refused."""

    def _signatures(self) -> dict[str, Signature]:
        return self._file.signatures() if self._file else {}

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The names of each signature's inputs and outputs. Only TFLite files have signatures."""
        return {key: {"inputs": list(signature.inputs), "outputs": list(signature.outputs)}
                for key, signature in self._signatures().items()}

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """The key may be left out if the model has one signature."""
        return SignatureRunner(self, signature_key)

    # LiteRT has none of the rest.

    @property
    def device(self) -> str:
        return self._device

    @property
    def hardware_name(self) -> str:
        """The name of the device's hardware, such as "ulx3s", "default" or a processor's model."""
        return self._network.hardware_name

    @property
    def last_cost(self) -> Cost | None:
        """What the last inference took. None before the first."""
        return self._last_cost

    def check(self) -> None:
        """Runs a bundle's sample, or a model on generated data. A wrong result raises RunError."""
        self._network.check()

    def save(self, path: PathName) -> None:
        """Writes the network as a bundle for the device, which must be an accelerator."""
        self._network.save(os.fsdecode(path))

    def close(self) -> None:
        """Frees the device now, so that something else can open a board."""
        self._network.close()

    def __enter__(self) -> Interpreter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _require_first_subgraph(index: int) -> None:
    if index != 0:
        raise ValueError(f"tilerig runs only a model's subgraph 0, not {index}")


class SignatureRunner:
    """Runs a model on named inputs, and gives named outputs. Threads may share one."""

    def __init__(self, interpreter: Interpreter, signature_key: str | None = None) -> None:
        signatures = interpreter._signatures()
        if signature_key is None and len(signatures) == 1:
            signature_key, = signatures
        if signature_key is None or signature_key not in signatures:
            raise ValueError(f"the signature key {signature_key!r} is not one of the model's: "
                             f"{list(signatures)}")
        self._interpreter = interpreter
        self._signature = signature = signatures[signature_key]
        _require_first_subgraph(signature.subgraph)
        if not {*signature.inputs.values(), *signature.outputs.values()} <= {*interpreter._tensors}:
            raise ValueError(f"the signature {signature_key!r} names a tensor that is no input or "
                             "output")

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, NDArray[Any]]:
        interpreter, signature = self._interpreter, self._signature
        if inputs.keys() != signature.inputs.keys():
            raise ValueError(f"the signature takes {list(signature.inputs)}, not {list(inputs)}")
        with interpreter._network.lock:
            interpreter.allocate_tensors()
            for name, value in inputs.items():
                interpreter.resize_tensor_input(signature.inputs[name], np.shape(value))
                interpreter.set_tensor(signature.inputs[name], value)
            interpreter.invoke()
            return {name: interpreter.get_tensor(i) for name, i in signature.outputs.items()}

    def _details(self, indices: dict[str, int]) -> dict[str, TensorDetails]:
        return dict(zip(indices, self._interpreter._details(list(indices.values()))))

    def get_input_details(self) -> dict[str, TensorDetails]:
        return self._details(self._signature.inputs)

    def get_output_details(self) -> dict[str, TensorDetails]:
        return self._details(self._signature.outputs)
