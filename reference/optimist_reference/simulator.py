"""Play a model one step at a time.

A step draws a uniform number U and takes the outcome whose stretch of the cumulative law contains
it. U is revealed only as far as needed: first its leading byte, six of which come from one draw,
and then, if an edge of the law falls inside that 256th of [0, 1), one more draw for the rest.
"""

import numpy as np

from optimist_core.continuous import OUT_OF_RANGE, ContinuousMDP, cell_of
from optimist_core.errors import InputError
from optimist_core.mdp import MDP


class Simulator:
    def __init__(self, mdp: MDP, rng: np.random.Generator) -> None:
        self.mdp = mdp
        self.rng = rng
        self.state = mdp.start
        self.counts = np.zeros(len(mdp.outcomes.pair), dtype=np.int64)  # of each outcome
        self._bytes: list[int] = []

    def step(self, action: int) -> tuple[float, int]:
        """Return the reward and the next state."""
        outcomes = self.mdp.outcomes
        pair = self.state * self.mdp.actions + action
        outcome = outcomes.first[pair] + self._choose(pair)
        self.counts[outcome] += 1
        self.state = int(outcomes.next_state[outcome])
        return float(outcomes.reward[outcome]), self.state

    def _choose(self, pair: int) -> int:
        """Which of the pair's outcomes comes: the number of edges at or below U."""
        first, last = self.mdp.outcomes.first[pair : pair + 2]
        edges = np.cumsum(self.mdp.outcomes.probability[first:last])[:-1]
        if not self._bytes:
            self._bytes = list(int(self.rng.random() * 256**6).to_bytes(6, "little"))
        within_byte = 256 * edges - self._bytes.pop(0)
        undecided = np.any((within_byte > 0) & (within_byte < 1))
        return int(np.sum(within_byte <= (self.rng.random() if undecided else 0)))


class ContinuousSimulator(Simulator):
    """Keeps the true state x, and shows the cell that it lies in."""

    def __init__(self, model: ContinuousMDP, frame: MDP, rng: np.random.Generator) -> None:
        super().__init__(frame, rng)
        self.model = model
        self.x = model.start

    def _choose(self, pair: int) -> int:
        action = pair % self.model.actions
        mean = self.model.mean_reward(self.x, action)
        reward = int(self.rng.random() < mean)
        self.x = self.model.next_state(self.x, action, self.rng.random())
        if not (0 <= mean <= 1 and 0 <= self.x <= 1):
            raise InputError(f"{OUT_OF_RANGE}, got {mean} and {self.x}")
        return 2 * cell_of(self.x, self.mdp.states) + reward
