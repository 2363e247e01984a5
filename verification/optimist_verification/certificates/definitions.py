"""The form in which `learners` states each set once more, for Arb and calling neither twin.

A definition maps a pair's sample and the time to that pair's sets. docs/certificates.md says how
to add one.
"""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from optimist_core.algorithms.span_bounded import SpanBounded
from optimist_core.task import Task
from optimist_verification.certificates.numbers import rational
from optimist_verification.certificates.samples import Sample
from optimist_verification.certificates.sets import L1Ball
from optimist_verification.certificates.shapes import (
    Ball,
    Excludes,
    Intervals,
    Shape,
    within,
)

Sets = tuple[Excludes, Shape]
"""The mean rewards and the laws."""


class Definition(NamedTuple):
    sets: Callable[[Sample, int], Sets]
    depends_on_time: bool = False
    """Whether the sets depend on the time."""
    span: fmpq | None = None
    """ScOpt's bound c, for rewards on the scale [0, 1]."""
    noss: bool = False
    bonus: bool = False
    """If so, every pair has sets, visited or not, and rewards are not cut off at 1."""


def sizes(task: Task) -> tuple[int, int, arb]:
    """S, A and δ."""
    return task.states, task.actions, arb(task.delta)


def unit_span(algorithm: SpanBounded, task: Task) -> fmpq:
    """The span bound for rewards on the scale [0, 1]."""
    low, high = map(rational, task.reward_range)
    return rational(algorithm.span) / (high - low)


def l1_sets(sample: Sample, reward_square: arb, l1_square: arb, slack: arb | int = 0) -> Sets:
    """From n times the square of each radius."""
    reward, l1 = (slack + (square / sample.n).sqrt() for square in (reward_square, l1_square))
    return within(sample.mean, reward), Ball(L1Ball, l1)


def bernstein_sets(sample: Sample, weight: arb, floor: arb) -> Sets:
    """Every interval has the radius √(weight·variance) + floor."""

    def around(mean: fmpq, variance: fmpq) -> Excludes:
        return within(mean, (weight * variance).sqrt() + floor)

    return around(sample.mean, sample.variance), Intervals(lambda p: around(p, p * (1 - p)))
