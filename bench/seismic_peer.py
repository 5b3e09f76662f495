"""The six usual seismic attributes in NumPy and SciPy, as the peer of `./dev bench seismic`.

Arguments: a file of raw float32 samples, and its three sizes. For each attribute it prints the best
of three times in seconds, and the mean magnitude of the result.
"""

import sys
import time
from typing import Any, Callable

import numpy
import scipy.ndimage
import scipy.signal

Volume = Any
WEIGHTS = [0.178947, 0.642105, 0.178947]


def derive(values: Volume) -> Volume:
    for axis, taps in ((2, [-0.5, 0, 0.5]), (0, WEIGHTS), (1, WEIGHTS)):
        values = scipy.ndimage.correlate1d(values, taps, axis=axis, mode="nearest")
    return values


def envelope(x: Volume) -> Volume:
    return numpy.abs(scipy.signal.hilbert(x))


def change(x: Volume) -> Volume:
    amplitude = envelope(x)
    ratio = derive(amplitude) / amplitude
    ratio[numpy.isnan(ratio)] = 0
    return numpy.clip(ratio, -1, 1, out=ratio)


ATTRIBUTES: list[Callable[[Volume], Volume]] = [
    envelope,
    lambda x: numpy.angle(scipy.signal.hilbert(x), deg=True),
    lambda x: numpy.cos(numpy.angle(scipy.signal.hilbert(x))),
    change,
    lambda x: derive(change(x)),
    lambda x: numpy.abs(change(x)) / numpy.float32(2 * numpy.pi),
]


def main() -> None:
    numpy.seterr(all="ignore")
    x = numpy.fromfile(sys.argv[1], numpy.float32).reshape([int(size) for size in sys.argv[2:]])
    for attribute in ATTRIBUTES:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            result = attribute(x)
            times.append(time.perf_counter() - start)
        print(min(times), numpy.abs(result).mean(dtype=numpy.float64))


main()
