"""The regret figures of docs/ucrl-bet.md: python -m fast.benchmarks.ucrl_bet_regret --help"""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import click
import numpy as np

import optimist
from optimist_core.arrays import Floats
from optimist_core.mdp import MDP

from .ucrl_mix_regret import mean_regret, ratio

SUITE = {
    "riverswim:states=6,variant=bourel": 10**6,
    "riverswim:states=25,variant=bourel": 10**7,
    "four-room": 10**7,
    "two-room": 10**7,
    "garnet:states=100": 10**7,
    "jump-riverswim": 10**6,
    "wei-random": 10**6,
    "six-arms": 10**6,
    "access-control": 10**7,
    "leaky": 10**7,
}
FAMILIES = ("dense", "sparse", "leaky", "many actions", "rare rewards")
SEARCH_HORIZON = 10**5


def pseudo_regrets(algorithm: str, mdp: MDP, horizon: int, runs: int, seed: int = 0) -> Floats:
    return optimist.run(algorithm, mdp, horizon, runs, seed=seed, jobs=1).pseudo_regret[:, -1]


def with_both_rewards(name: str) -> Iterator[tuple[str, MDP]]:
    """Bernoulli rewards are the ends of the reward range. A model that pays only those has none."""
    mdp = optimist.make(name)
    yield "fixed", mdp
    low, high = mdp.reward_range
    means = np.clip((mdp.rewards - low) / (high - low), 0, 1)
    if np.any((means > 0) & (means < 1)):
        laws, available, start = mdp.transitions, mdp.available, mdp.start
        yield "Bernoulli", MDP(laws, means, noise="bernoulli", available=available, start=start)


class Candidate(NamedTuple):
    family: str
    weights: Floats  # [S, A, S], in proportion to the laws
    rewards: Floats
    bernoulli: bool

    def mdp(self) -> MDP:
        laws = self.weights / self.weights.sum(axis=2, keepdims=True)
        return MDP(laws, self.rewards, noise="bernoulli" if self.bernoulli else None)

    def mutated(self, rng: np.random.Generator) -> "Candidate":
        weights, rewards = (x * rng.lognormal(0, 0.3, x.shape) for x in self[1:3])
        return self._replace(weights=weights, rewards=rewards.clip(max=1))

    def regrets(self, runs: int, seed: int) -> list[Floats]:
        setting = self.mdp(), SEARCH_HORIZON, runs, seed
        return [pseudo_regrets(algorithm, *setting) for algorithm in ("ucrl-bet", "ucrl3")]

    def score(self) -> float:
        """The added 1 keeps the search away from models on which nothing can be lost."""
        ours, theirs = self.regrets(runs=6, seed=1)
        return float(ours.mean() / (theirs.mean() + 1))


def draw(family: str, rng: np.random.Generator) -> Candidate:
    many = family == "many actions"
    S, A = rng.integers(*(1, 5) if many else (2, 11)), rng.integers(*(8, 21) if many else (2, 4))
    weights = rng.exponential(size=(S, A, S))
    if family != "dense":
        weights *= weights >= np.sort(weights)[..., [-min(S, rng.integers(1, 4))]]
        weights[np.arange(S), 0, (np.arange(S) + 1) % S] += 0.3  # so that the model communicates
    if family == "leaky":
        weights += 10 ** rng.uniform(-5, -2)
    rewards = rng.random((S, A))
    if family == "rare rewards":
        return Candidate(family, weights, rewards * 10 ** rng.uniform(-3, -1), True)
    return Candidate(family, weights, rewards, bool(rng.integers(2)))


def worst_of(family: str, tries: int, rng: np.random.Generator) -> Candidate:
    """Draw `tries` models, and then try as many changes to the worst so far."""
    drawn = [draw(family, rng) for _ in range(tries)]
    highest, worst = max(((one.score(), one) for one in drawn), key=lambda scored: scored[0])
    for _ in range(tries):
        changed = worst.mutated(rng)
        if (score := changed.score()) > highest:
            highest, worst = score, changed
    return worst


def show(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


@click.group()
def main() -> None:
    logging.getLogger("optimist").setLevel(logging.ERROR)  # rare rewards are meant to be small


@main.command()
@click.option("--runs", default=16, type=click.IntRange(2))
def suite(runs: int) -> None:
    """Compare with ucrl-mix and UCRL3 on ten named models."""
    show("model", "rewards", "T", "`ucrl-bet`", "ratio to `ucrl-mix`", "ratio to `ucrl3`")
    for name, horizon in SUITE.items():
        for rewards, mdp in with_both_rewards(name):
            learners = "ucrl-bet", "ucrl-mix", "ucrl3"
            ours, *rivals = (pseudo_regrets(one, mdp, horizon, runs) for one in learners)
            ratios = [ratio(ours[np.newaxis], theirs[np.newaxis]) for theirs in rivals]
            show(f"`{name}`", rewards, f"{horizon:,}", mean_regret(ours), *ratios)


@main.command()
@click.option("--tries", default=20, type=click.IntRange(1))
def search(tries: int) -> None:
    """Look for the worst ratio to UCRL3 among small models, and measure it on fresh runs."""
    rng = np.random.default_rng(0)
    show("family", "S", "A", "`ucrl-bet`", "`ucrl3`", "ratio")
    for family in FAMILIES:
        worst = worst_of(family, tries, rng)
        ours, theirs = worst.regrets(runs=100, seed=2)
        measured = mean_regret(ours), mean_regret(theirs)
        show(family, *worst.rewards.shape, *measured, ratio(ours[None], theirs[None]))


if __name__ == "__main__":
    main()
