import itertools

import numpy as np
import pytest

import optimist
from optimist import InputError, audit

CYCLE = optimist.MDP([[[0, 1], [1, 0]], [[1, 0], [0, 1]]], [[0.25, 0], [1, 0.5]])


def forever(env):
    assert env.reset() == 0
    for action in itertools.cycle([0, 1, 0]):
        assert env.step(action) == (env.state, env.reward)


def generator(env):
    for action in [0, 1, 0, 0]:
        yield env.step(action)


@pytest.mark.parametrize(("loop", "steps"), [(forever, 4), (generator, 4), (generator, 100)])
def test_the_trace_has_the_steps_taken_up_to_the_limit(loop, steps):
    columns = {name: column.tolist() for name, column in audit.record(loop, CYCLE, steps).items()}
    expected = {"state": [0, 1, 1, 0], "action": [0, 1, 0, 0], "reward": [0.25, 0.5, 1, 0.25]}
    assert columns == expected


def test_the_seed_fixes_the_draws():
    first, again, other = (audit.record(forever, "garnet", 200, seed=s)["state"] for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("loop", "text"),
    [
        (lambda env: None, "took no step"),
        (lambda env: env.step(2), r"one of \[0, 1\], got 2"),
        (lambda env: (env.step(0), env.reset()), "reset came after step 1"),
    ],
)
def test_a_loop_that_gives_no_single_run_is_refused(loop, text):
    with pytest.raises(InputError, match=text):
        audit.record(loop, CYCLE, 10)
