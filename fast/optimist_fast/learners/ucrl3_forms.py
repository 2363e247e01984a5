"""UCRL3 as its paper prints it, and as its authors' code runs it. Neither form's sets cover."""

from typing import Any, NamedTuple

from optimist_core.algorithms.ucrl import UCRL3
from optimist_core.task import Task
from optimist_fast.compiling import implements
from optimist_fast.episodic import EpisodicLearner, assemble
from optimist_fast.learners import make_learner, ucrl3
from optimist_fast.learners.ucrl3 import fit_box, mixture_term, peeling_term, reward_terms
from optimist_fast.planners.evi import Evi
from optimist_fast.planners.noss import new_noss
from optimist_fast.planners.one_unseen import OneUnseen
from optimist_fast.sets.box import Boxes, whole_boxes
from optimist_fast.sets.plausible import fit_pair
from optimist_fast.statistics import Layout, Statistics

NO_BERNSTEIN_BOUND = 3.0
"""With this ℓ/n, the Bernstein bound allows every probability."""


class Changes(NamedTuple):
    """How a form's sets differ from the corrected ones. The ablation makes one change at a time."""

    swapped: bool = False  # g̲ is on the upper side
    floor: bool = False  # a lower end is at least 2^(−1/n) when all n samples agree
    printed: bool = False  # the paper's ℓ_n, β_n(d) on each side, and the larger reward term
    log_inverse: float = 0.0  # log(1/d)
    depends_on_time: bool = False
    scale: float = 1.0


CHANGES = {
    "printed": Changes(swapped=True, printed=True),
    "authors": Changes(swapped=True, floor=True),
}


@make_learner.register
def build(algorithm: UCRL3, task: Task, layout: Layout) -> EpisodicLearner:
    if algorithm.form == "corrected":
        return ucrl3.corrected(algorithm, task, layout)
    return changed(algorithm, task, layout, CHANGES[algorithm.form])


def changed(algorithm: UCRL3, task: Task, layout: Layout, changes: Changes) -> EpisodicLearner:
    """The planner and the precision of the algorithm's form, on sets with these changes."""
    planner: Any = Evi()
    if algorithm.keeps_one_unseen_state:
        planner = OneUnseen(task.rules.noss_guard)
    elif algorithm.planner == "noss":
        planner = new_noss(task)
    changes = changes._replace(log_inverse=ucrl3.log_inverse_level(task))
    power = 1 if algorithm.form == "authors" else 0.5
    return assemble(algorithm, task, layout, changes, whole_boxes(layout), planner, power)


@implements(fit_pair, Changes)
def _fit_pair(form: Changes, boxes: Boxes, statistics: Statistics, pair: int, time: int) -> float:
    n = float(statistics.visits[pair])
    undefined = form.printed and n == 1
    peeling = NO_BERNSTEIN_BOUND
    if not undefined:
        peeling = peeling_term(form.log_inverse, n, 0 if form.printed else 1)
    mixture = mixture_term(form.log_inverse, n, 1 if form.printed else 2)
    fit_box(boxes, statistics, pair, peeling, mixture, form.scale, form.swapped)
    entry = statistics.seen[statistics.first[pair]]
    if form.floor and statistics.samples[entry] == statistics.visits[pair]:
        boxes.low[entry] = max(boxes.low[entry], form.scale * 0.5 ** (1 / n) + (1 - form.scale))
    terms = reward_terms(form.log_inverse, statistics, pair, peeling)
    return form.scale * (terms[0] if undefined else max(terms) if form.printed else min(terms))
