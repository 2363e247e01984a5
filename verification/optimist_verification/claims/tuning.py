"""The options `growth`, `scale` and `episodes`, which the other claims leave at their defaults."""

from itertools import product

from hypothesis import strategies as st

from optimist_core.algorithms.base import Episodic
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.span_bounded import SCAL
from optimist_core.algorithms.ucrl import UCRL2
from optimist_core.environments import riverswim
from optimist_verification.certificates import samples_of
from optimist_verification.certificates.plans import Checker
from optimist_verification.claim import Effort, claim, for_all
from optimist_verification.differential import bookkeeping
from optimist_verification.differential.episodic import fitted_models, same_sets
from optimist_verification.differential.strategies import Snapshot, snapshots
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job, variants_of

SCALES = (0.1, 3.0, 1e-6, 0.7, 100.0)


@claim("Scaled sets agree between the twins, and with their formulas in Arb", "tested")
def scaled_sets(effort: Effort) -> str:
    learners = {variant.name: variant for variant in variants_of(Episodic)}.values()

    def check(case: tuple[Snapshot, float]) -> None:
        snapshot, scale = case
        for learner in learners:
            algorithm = learner.model_copy(update={"scale": scale})
            same_sets(algorithm, snapshot)
            if algorithm.maximises_gain:
                models = fitted_models(algorithm, snapshot)
                Checker(algorithm, snapshot.task).admit(samples_of(snapshot), snapshot.time, models)

    drawn = st.tuples(snapshots(), st.sampled_from(SCALES))
    cases = for_all(drawn, check, effort.size(15, 1000), effort.seed)
    return f"{len(learners)} learners, {cases} count tables, scales from 1e-6 to 100"


@claim("Each episode rule ends episodes where the manual says, in both twins", "tested")
def episode_rules(effort: Effort) -> str:
    """All learners share the rules. These cover pooled counts and randomised policies too."""
    learners = [UCRL2(scale=0.1), ColoredUCRL2(scale=0.1), SCAL(span=0.75, scale=0.01)]
    rules = [("doubling", 0.3), ("vm", 1), ("vm", 2.5), ("sum", 1), ("sum", 0.3)]
    mdp, episodes = riverswim(4, noise="bernoulli"), 0
    replayed, counted = effort.size(100, 3000), effort.size(3000, 100_000)
    for learner, (rule, growth) in product(learners, rules):
        algorithm = learner.model_copy(update={"episodes": rule, "growth": growth})
        replay(log_run(unscored_job(algorithm, mdp, replayed, effort.seed)))
        log = log_run(unscored_job(algorithm, mdp, counted, effort.seed))
        bookkeeping.require_stated_episodes(log.job, log.outcomes, list(log.episodes))
        episodes += len(log.episodes)
    return (
        f"{len(learners)} learners x {len(rules)} settings on RiverSwim; {replayed:,} steps "
        f"replayed and {counted:,} recounted in each, {episodes:,} episodes"
    )
