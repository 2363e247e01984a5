"""The interpreter for kernels of any size: its loop rule, and each way in which it must refuse."""

import numpy as np
import pytest
import z3

from optimist_verification.claim import Refuted
from optimist_verification.proofs.any_size.interpreter import Interpreter, Invariant
from optimist_verification.proofs.any_size.paths import verify
from optimist_verification.proofs.any_size.values import each, reals
from optimist_verification.proofs.executor import Unmodelled

SIZE = z3.Int("size")


def clear(array):
    for index in range(len(array)):
        array[index] = 0.0


def overrun(array):
    for index in range(len(array) + 1):
        array[index] = 0.0


def leave_early(array):
    for index in range(len(array)):
        array[index] = 0.0
        break


def skip(array):
    for index in range(0, len(array), 2):
        array[index] = 0.0


def halve(array):
    for index in range(len(array)):
        array[index] = 0.0 / 2


def undefined(array):
    for index in range(len(array)):
        array[index] = np.inf - np.inf


def compare_arrays(array):
    for index in range(len(array)):
        array[index] = 1.0 if array == array else 0.0


def cleared(array):
    return Invariant(lambda v: [each(0, v.at, lambda i: array[i] == 0)], [array])


def clears(path, kernel, invariant=cleared, sizes=SIZE >= 0):
    array = reals("array", SIZE)
    path.assume(sizes)
    Interpreter(path, {kernel: [invariant(array)]}).run(kernel, array)
    path.prove("it is clear", each(0, SIZE, lambda i: array[i] == 0))


def test_a_true_invariant_proves_the_result():
    assert verify(clears, clear) == 4


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ((overrun,), "is in range"),
        ((undefined,), "not NaN"),
        ((clear, lambda array: Invariant(writes=[array])), "it is clear"),
        ((clear, lambda array: Invariant(lambda v: [v.at > 0], [array])), "starts"),
        ((clear, lambda array: Invariant(lambda v: [v.at < 10**9], [array])), "is kept"),
        ((clear, cleared, SIZE < SIZE), "proves nothing"),
    ],
)
def test_what_does_not_follow_is_refuted(case, fault):
    with pytest.raises(Refuted, match=fault):
        verify(clears, *case)


@pytest.mark.parametrize(
    "case",
    [(leave_early,), (skip,), (halve,), (compare_arrays,), (clear, lambda array: Invariant())],
)
def test_what_is_not_modelled_raises(case):
    with pytest.raises(Unmodelled):
        verify(clears, *case)
