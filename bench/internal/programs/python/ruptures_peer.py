"""Finds the changes in a signal with ruptures' fastest exact method, at the usual penalty."""

import time
from typing import Any

import numpy as np
import ruptures


def boundaries(rows: list[list[float]], kernel: str) -> dict[str, Any]:
    """The kernel rbf gets standardised columns. The kernel linear is told that the noise has the variance 1."""
    signal = np.array(rows)
    length, columns = signal.shape
    began = time.perf_counter()
    if kernel == "rbf":
        signal = (signal - signal.mean(axis=0)) / signal.std(axis=0)
        penalty = np.log(length)
    else:
        penalty = 2 * columns * np.log(length)
    ends = ruptures.KernelCPD(kernel).fit(signal).predict(pen=penalty)
    return {"Boundaries": [int(end) for end in ends[:-1]], "Seconds": time.perf_counter() - began}
