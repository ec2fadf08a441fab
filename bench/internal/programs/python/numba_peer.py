"""Runs loops that Numba compiles for one number of labels, with fastmath. Go calls load, and then answer and seconds.

Each loop fills arrays that were made beforehand.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from repeat import seconds_per_call

compile_loop = numba.njit(fastmath=True, error_model="numpy")

# For each kind of work, the loaded chain's fastest loop. It returns its answer.
loops: dict[str, Callable[[], Any]] = {}


def viterbi_with_pointers(transition: Any, scores: Any) -> Callable[[], Any]:
    labels = len(transition)

    def run(into: Any, scores: Any, delta: Any, pointers: Any, path: Any) -> Any:
        delta[0] = scores[0]
        for t in range(1, len(scores)):
            for j in range(labels):
                best = delta[t - 1, 0] + into[j, 0]
                source = 0
                for i in range(1, labels):
                    total = delta[t - 1, i] + into[j, i]
                    if total > best:
                        best = total
                        source = i
                delta[t, j] = best + scores[t, j]
                pointers[t, j] = source

        path[-1] = np.argmax(delta[-1])
        for t in range(len(scores) - 1, 0, -1):
            path[t - 1] = pointers[t, path[t]]
        return path

    buffers = np.empty_like(scores), np.empty(scores.shape, np.uint8), np.empty(len(scores), np.int64)
    return partial(compile_loop(run), transition.T.copy(), scores, *buffers)


def viterbi_without_pointers(transition: Any, scores: Any) -> Callable[[], Any]:
    """This is Trellis's method. Its inner loop vectorises."""
    labels = len(transition)

    def run(transition: Any, scores: Any, delta: Any, best: Any, path: Any) -> Any:
        delta[0] = scores[0]
        for t in range(1, len(scores)):
            for j in range(labels):
                best[j] = delta[t - 1, 0] + transition[0, j]
            for i in range(1, labels):
                score = delta[t - 1, i]
                for j in range(labels):
                    best[j] = max(best[j], score + transition[i, j])
            for j in range(labels):
                delta[t, j] = best[j] + scores[t, j]

        label = int(np.argmax(delta[-1]))
        path[-1] = label
        for t in range(len(scores) - 2, -1, -1):
            largest = delta[t, 0] + transition[0, label]
            source = 0
            for i in range(1, labels):
                total = delta[t, i] + transition[i, label]
                if total > largest:
                    largest = total
                    source = i
            label = source
            path[t] = label
        return path

    buffers = np.empty_like(scores), np.empty(labels), np.empty(len(scores), np.int64)
    return partial(compile_loop(run), transition, scores, *buffers)


def scaled_marginals(transition: Any, scores: Any) -> Callable[[], Any]:
    labels = len(transition)

    def run(factors: Any, into: Any, scores: Any, e: Any, alpha: Any, beta: Any, ahead: Any) -> Any:
        log_z = 0.0
        for t in range(len(scores)):
            top = scores[t, 0]
            for j in range(1, labels):
                top = max(top, scores[t, j])
            total = 0.0
            for j in range(labels):
                share = 1.0
                if t > 0:
                    share = 0.0
                    for i in range(labels):
                        share += alpha[t - 1, i] * into[j, i]
                e[t, j] = np.exp(scores[t, j] - top)
                alpha[t, j] = share * e[t, j]
                total += alpha[t, j]
            inverse = 1 / total
            for j in range(labels):
                alpha[t, j] *= inverse
                e[t, j] *= inverse
            log_z += top + np.log(total)

        # The marginals overwrite α.
        beta[:] = 1
        for t in range(len(scores) - 1, 0, -1):
            for j in range(labels):
                ahead[j] = e[t, j] * beta[j]
            for i in range(labels):
                total = 0.0
                for j in range(labels):
                    total += factors[i, j] * ahead[j]
                beta[i] = total
                alpha[t - 1, i] *= total
        ahead[0] = log_z  # This keeps the compiler from dropping it.
        return alpha

    factors = np.exp(transition)
    buffers = np.empty_like(scores), np.empty_like(scores), np.empty(labels), np.empty(labels)
    return partial(compile_loop(run), factors, factors.T.copy(), scores, *buffers)


def fastest(candidates: list[Callable[[], Any]]) -> Callable[[], Any]:
    for run in candidates:
        run()  # The first call compiles.
    return min(candidates, key=lambda run: min(seconds_per_call(run, 0.01) for _ in range(5)))


def load(labels: int, flat_transition: list[float], flat_scores: list[float]) -> None:
    transition = np.array(flat_transition).reshape(labels, labels)
    scores = np.array(flat_scores).reshape(-1, labels)
    loops["viterbi"] = fastest(
        [viterbi_with_pointers(transition, scores), viterbi_without_pointers(transition, scores)]
    )
    loops["marginals"] = fastest([scaled_marginals(transition, scores)])


def answer(work: str) -> Any:
    """Returns the path, or the marginals row after row."""
    return loops[work]().ravel().tolist()


def seconds(work: str, min_seconds: float) -> float:
    return seconds_per_call(loops[work], min_seconds)
