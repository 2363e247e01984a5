"""Posterior sampling, as a baseline."""

from typing import ClassVar

from optimist_core.algorithms import ucrl
from optimist_core.algorithms.base import Episodic, Facts
from optimist_core.errors import InputError

MAX_ENTRIES = 10**8


class PSRL(Episodic):
    """Plays the best policy of a model drawn from the posterior. Not optimistic."""

    name = "psrl"
    sources: ClassVar[tuple[str, ...]] = ("osband2013more", *ucrl.UCRL3.sources)
    deterministic = False
    draws_models = True

    def model_caveats(self, facts: Facts) -> list[str]:
        entries = facts.mdp.states**2 * facts.mdp.actions
        if entries > MAX_ENTRIES:
            raise InputError(
                f"{self.name} draws dense models, so states² × actions should be at most "
                f"{MAX_ENTRIES:,}, got {entries:,}"
            )
        return super().model_caveats(facts)
