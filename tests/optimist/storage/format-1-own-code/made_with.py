"""The code that version 0.1.0 made the two folders beside this file with."""

import math

import optimist


def weissman(n, t, S, A, delta):
    return math.sqrt(2 * math.log(2**S * t / delta) / n) / 4


class Coin:
    def __init__(self, actions, rng):
        self.actions, self.rng = actions, rng

    def reset(self, state):
        pass

    def play(self, state):
        return self.rng.integers(self.actions)

    def update(self, state, action, reward, next_state):
        pass


RADIUS = optimist.L1Radius(weissman)
GRIDS = {
    "finite": ([RADIUS, Coin, "ucrl2b"], "riverswim:states=3"),
    "continuous": ("uccrl:span=1,cells=2", "tilt"),
}
