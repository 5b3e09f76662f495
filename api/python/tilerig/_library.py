"""Loads libtilerig, and declares the part of include/tilerig that this package calls."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence
from ctypes import (POINTER, c_char, c_char_p, c_double, c_float, c_int, c_int32, c_size_t,
                    c_uint32, c_uint64, c_void_p)
from pathlib import Path
from typing import Any

from ._errors import InputError, make_error

FOLDER = Path(__file__).absolute().parent

# The Debian package for each library, by the start of the library's name.
PACKAGES = {
    "libcjson.": "libcjson-dev",
    "libcsv.": "libcsv-dev",
    "libfftw3": "libfftw3-dev",
    "libftdi1.": "libftdi1-dev",
    "libicu": "libicu-dev",
    "libnats.": "libnats-dev",
    "libnettle.": "nettle-dev",
    "libopenblas.": "libopenblas-dev",
    "libpng": "libpng-dev",
    "libprotobuf-c.": "libprotobuf-c-dev",
    "libsegyio.": "libsegyio-dev",
    "libserialport.": "libserialport-dev",
    "libusb-": "libusb-1.0-0-dev",
    "libz.": "zlib1g-dev",
}


class CTensor(ctypes.Structure):
    """tilerig_network_tensor"""

    _fields_ = [("name", c_char_p), ("dtype", c_char_p), ("rank", c_uint32),
                ("shape", c_uint32 * 6), ("bytes", c_size_t), ("scale", c_float),
                ("zero_point", c_int32)]


class CCost(ctypes.Structure):
    """tilerig_network_cost"""

    _fields_ = [("cycles", c_uint64), ("launches", c_uint64), ("link_bytes", c_uint64),
                ("seconds", c_double), ("link_seconds", c_double), ("host_seconds", c_double)]


ErrorText = c_char * 1024
ShouldStop = ctypes.CFUNCTYPE(c_int, c_void_p)
_Strings, _Pointers, _Error = POINTER(c_char_p), POINTER(c_void_p), POINTER(c_char)

# For each function, its result and then its parameters.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "open": (c_int, c_char_p, _Strings, _Pointers, _Error),
    "close": (None, c_void_p),
    "hardware_name": (c_char_p, c_void_p),
    "set_interrupt": (None, c_void_p, ShouldStop, c_void_p),
    "network_load": (c_int, c_void_p, c_char_p, _Strings, _Pointers, _Error),
    "network_input_count": (c_size_t, c_void_p),
    "network_output_count": (c_size_t, c_void_p),
    "network_input": (POINTER(CTensor), c_void_p, c_size_t),
    "network_output": (POINTER(CTensor), c_void_p, c_size_t),
    "network_run": (c_int, c_void_p, _Pointers, _Pointers, POINTER(CCost), _Error),
    "network_check": (c_int, c_void_p, _Error),
    "network_save": (c_int, c_void_p, c_char_p, _Error),
    "network_free": (None, c_void_p),
    "command_start": (c_int, _Strings, _Pointers, _Error),
    "command_read": (c_int, c_void_p, _Strings),
    "command_finish": (c_int, c_void_p, _Error),
}


def _load() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(FOLDER / "libtilerig.so"))
    except OSError as cause:
        missing = str(cause).partition(":")[0]
        for start, package in PACKAGES.items():
            if missing.startswith(start):
                raise ImportError(
                    f"tilerig needs {missing}: install the Debian package {package}. If you have "
                    "it, this wheel was built for another release; build one here.") from cause
        raise ImportError(f"tilerig cannot load its library: {cause}") from cause
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(loaded, f"tilerig_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


# ctypes releases the GIL for each call.
library = _load()


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"{text!r} holds a null character")
    return os.fsencode(text)


def c_strings(texts: Sequence[str]) -> ctypes.Array[c_char_p]:
    """An array that is ended by NULL."""
    return (c_char_p * (len(texts) + 1))(*map(c_string, texts))


def call(function: Any, *arguments: object) -> None:
    """Calls a function that takes a tilerig_error last, and raises its failure."""
    text = ErrorText()
    status = function(*arguments, text)
    if status:
        raise make_error(status, text.value.decode(errors="replace"))
