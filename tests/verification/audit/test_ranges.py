"""What is refuted for a range of starts is refuted for each of them."""

import numpy as np
import pytest

from optimist_verification.audit.traces.forms import Form
from optimist_verification.audit.traces.ranges import StartRanges
from optimist_verification.audit.traces.reconstruction import History
from optimist_verification.audit.traces.search import EpisodeSearch
from optimist_verification.audit.traces.steps import Trace

from .faults import as_algorithm, task_for
from .faulty_subjects import Subject, model, play

LAPLACE, STEPS = "ucrl2:radii=laplace", 30_000
LAWS, MEANS = model("dense", np.random.default_rng(0))
ROWS = play(Subject(LAPLACE), LAWS, MEANS, STEPS, np.random.default_rng(0))[:3]


def search_of(rows, **choices):
    history = History(Trace.of(task_for(*MEANS.shape, STEPS), *rows))
    return EpisodeSearch(Form(as_algorithm(LAPLACE), **choices), history)


@pytest.mark.parametrize("choices", [{}, {"rewards": "uncut", "delta": "1/sqrt(t)"}])
def test_the_bounds_of_a_range_hold_at_each_start(choices):
    search, rng = search_of(ROWS, **choices), np.random.default_rng(0)
    ranges = StartRanges(search.form, search.history)

    def scores(sets, rewards, values):
        return sets.iterate(rewards, values, exact.goal._replace(max_sweeps=1)).scores

    for first in rng.integers(5000, STEPS - 30, 20).tolist():
        bounds, values = ranges.problem(first, first + 20), 10 * rng.random(len(MEANS))
        for start in range(first, first + 21, 5):
            exact = search.reconstruction.problem_at(start)
            most, least = (scores(exact.sets, one, values) for one in (exact.high, exact.low))
            assert (scores(bounds.sets, bounds.high, values) >= most - 1e-12).all()
            assert (scores(bounds.low_sets, bounds.low, values) <= least + 1e-12).all()


def test_only_a_wrong_step_is_refuted_for_every_start():
    search = search_of(ROWS)
    assert not any(search.no_episode_holds(step) for step in range(0, STEPS, 3001))
    wrong = ROWS.copy()
    wrong[1, -100:] = MEANS[wrong[0, -100:].astype(int)].argmin(axis=1)
    assert any(map(search_of(wrong).no_episode_holds, range(STEPS - 100, STEPS)))
