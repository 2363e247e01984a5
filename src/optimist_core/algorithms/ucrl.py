"""UCRL2, and the learners that differ from it mainly in their confidence sets."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, InstanceOf

from optimist_core.algorithms.base import Facts, Optimistic
from optimist_core.colouring import Colouring, exact_colouring
from optimist_core.mdp import MDP
from optimist_core.task import PlanningRules, Task


class UCRL2(Optimistic):
    """L1 balls and extended value iteration."""

    name = "ucrl2"
    sources = (
        "Jaksch, Ortner and Auer (2010), Near-optimal Regret Bounds for Reinforcement Learning",
    )
    radii: Literal["jaksch", "tutorial", "laplace"] = "jaksch"
    """Those of the paper, of Ortner's tutorial, or of UCRL2-L."""


class UCRL3(Optimistic):
    """Time-uniform intervals for each entry, and adaptive support selection."""

    name = "ucrl3"
    sources = (
        "Bourel, Maillard and Talebi (2020), "
        "Tightening Exploration in Upper Confidence Reinforcement Learning",
    )
    planner: Literal["noss", "evi"] = "noss"
    """EVI-NOSS as in the paper, or plain extended value iteration."""


class UCRL2B(Optimistic):
    """An empirical Bernstein interval for each entry."""

    name = "ucrl2b"
    sources = (
        "Fruit, Pirotta and Lazaric (2019), "
        "Improved Analysis of UCRL2 with Empirical Bernstein Inequality",
    )

    def planning_rules(self, usual: PlanningRules) -> PlanningRules:
        """The aperiodicity transform applies from the first sweep."""
        return usual._replace(damp_after=0)


class UCRLMix(Optimistic):
    """This project's own learner: KL balls and reward bounds from martingales."""

    name = "ucrl-mix"
    growth = 0.5


class KLUCRL(Optimistic):
    """KL balls, with radii that depend on the horizon."""

    name = "kl-ucrl"
    sources = (
        "Filippi, Cappé and Garivier (2010), "
        "Optimism in Reinforcement Learning and Kullback-Leibler Divergence",
    )


class ColoredUCRL2(Optimistic):
    """UCRL2 that is told which pairs behave alike, and pools their samples."""

    name = "colored-ucrl2"
    sources = ("Ortner, Ryabko, Auer and Munos (2012), Regret Bounds for Restless Markov Bandits",)
    pools_samples = True
    colouring: Literal["by-action", "coarsest"] | InstanceOf[Colouring] = "by-action"
    """A name stands for an exact colouring that is derived from the model."""
    epsilon: Annotated[float, Field(ge=0, le=2)] = 0

    @classmethod
    def variants(cls) -> list[Self]:
        return [cls(), cls(colouring="coarsest", epsilon=0.01)]

    def inform(self, task: Task, mdp: MDP) -> Task:
        colouring = self.colouring
        if isinstance(colouring, str):
            colouring = exact_colouring(mdp, across_actions=colouring == "coarsest")
        return replace(super().inform(task, mdp), colouring=colouring)

    def model_caveats(self, facts: Facts) -> list[str]:
        found = super().model_caveats(facts)
        if isinstance(self.colouring, Colouring):
            for violation in self.colouring.violations(facts.mdp, self.epsilon)[:1]:
                found.append(f"the colouring is not valid ({violation}), so no guarantee applies")
        return found
