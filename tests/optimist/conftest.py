import sys

import numpy as np
import pytest

LEARNERS = """
import os
import signal


class Wanderer:
    def __init__(self, actions, rng, stay=0.5):
        self.actions, self.rng, self.stay, self.last = actions, rng, stay, 0

    def reset(self, state):
        pass

    def play(self, state):
        if self.rng.random() > self.stay:
            self.last = self.rng.integers(self.actions)
        return self.last

    def update(self, state, action, reward, next_state):
        pass


class Mortal(Wanderer):
    '''Kills its own process in the middle of run 3, if it finds the file "poison".'''

    def update(self, state, action, reward, next_state):
        self.steps = getattr(self, "steps", 0) + 1
        poison = os.path.join(os.path.dirname(__file__), "poison")
        run = self.rng.bit_generator.seed_seq.spawn_key[0]
        if (run, self.steps) == (3, 50) and os.path.exists(poison):
            os.remove(poison)
            os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_learners(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(LEARNERS)


@pytest.fixture
def shell(cli):
    """Takes a whole line, checks the status, and returns the output."""

    def invoke(line, status=0):
        done = cli(*line.split())
        assert done.returncode == status, done.stderr
        return done.stdout or done.stderr

    return invoke


@pytest.fixture
def assert_same():
    def check(first, second):
        for one, other in zip(first, second, strict=True):
            for name in ("times", "regret", "pseudo_regret", "visits", "episodes", "handovers"):
                np.testing.assert_array_equal(getattr(one, name), getattr(other, name), strict=True)

    return check
