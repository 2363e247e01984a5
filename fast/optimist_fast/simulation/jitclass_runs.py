"""Step a user's jitclass inside the compiled loop, which numba compiles anew for each class."""

from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable

from optimist_core.job import Job, Progress, Record
from optimist_fast.compiling.uncounted import uncounted
from optimist_fast.simulation import stepwise_runs
from optimist_fast.simulation.simulator import STATE

STEPS_PER_CALL = 2**18
"""Python sees Ctrl-C only between calls."""


class Run:
    """`checked` raises for an action that is not available in a state."""

    def __init__(
        self, job: Job, index: int, learner: Any, checked: Callable[[Any, int], int]
    ) -> None:
        self.job, self.learner, self.checked = job, learner, checked
        self._run = stepwise_runs.Run(stepwise_runs.RunFactory(job), learner, index, traced=False)
        self.counts = self._run.simulator.counts
        learner.reset(job.mdp.start)
        self.play(0)  # compiles

    def play(self, steps: int) -> None:
        until = self._run.steps + steps
        action = _take_steps(*self._run.arguments, until)
        if self._run.steps < until:
            self.checked(action, int(self._run.simulator.position[STATE]))

    def finish(self, progress: Progress) -> Record:
        left = self.job.task.horizon
        while steps := min(left, STEPS_PER_CALL):
            self.play(steps)
            progress(steps)
            left -= steps
        return self._run.record()


def _act(learner: Any, state: int) -> Any:
    return learner.play(state)


def _learn(
    learner: Any, state: int, action: int, reward: float, next_state: int, outcome: int
) -> None:
    learner.update(state, action, reward, next_state)


_merged = register_jitable(inline="always")
_take_steps = uncounted(stepwise_runs.step_loop(_merged(_act), _merged(_learn)))
