"""TSDE (Ouyang, Gagrani, Nayyar and Jain 2017). It was not checked against the paper.

It is PSRL with another end to an episode. With l the length of the episode before, the one that
started at t_k goes on while t ≤ t_k + l and N_t(s, a) ≤ 2·N_{t_k}(s, a) for every pair.
"""

from optimist_core.algorithms.tsde import TSDE
from optimist_reference.learners import make_learner
from optimist_reference.learners.psrl import PSRLLearner


@make_learner.register(TSDE)
class TSDELearner(PSRLLearner):
    def _start_episode(self) -> None:
        self.previous_length = self.time - self.episode_start if self.episodes else 1
        super()._start_episode()

    def _continues(self, state: int, action: int) -> bool:
        N = self.visits_before_episode
        v = self.statistics.visits - N
        in_time = self.time <= self.episode_start + self.previous_length
        return in_time and bool((v <= self.algorithm.growth * N).all())
