"""The public names."""

from optimist import bounds
from optimist.analysis import (
    diameter,
    diameters,
    effective_support,
    evaluate,
    exact_colouring,
    is_communicating,
    solve,
    solve_exactly,
    value_iteration,
)
from optimist.custom.coverage import check_coverage
from optimist.custom.stepping import Learner
from optimist.experiments.grids import read_grid
from optimist.experiments.rerunning import rerun
from optimist.experiments.run import experiment, run
from optimist.io.traces import Trace, read_trace
from optimist.names import make
from optimist.reporting.result import Result
from optimist.reporting.results import Results
from optimist.storage.methods import methods
from optimist.storage.reading import load
from optimist_core.algorithms.bandits import (
    KLUCB,
    UCB,
    UCB1,
    Elimination,
    EpsilonGreedy,
    Greedy,
    Thompson,
)
from optimist_core.algorithms.coloured import ColoredUCRL2
from optimist_core.algorithms.kl_ucrl import KLUCRL
from optimist_core.algorithms.posterior import PSRL
from optimist_core.algorithms.span_bounded import SCAL, UCCRL, SCALPlus
from optimist_core.algorithms.ucrl import UCRL2, UCRL2B, UCRL3, UCRLMix
from optimist_core.colouring import Colouring
from optimist_core.continuous import ContinuousMDP
from optimist_core.environments import garnet, riverswim
from optimist_core.environments.examples import (
    bandit,
    inventory,
    secretary,
    span_example,
    three_state,
    two_state,
)
from optimist_core.environments.grids import four_room, grid, torus, two_room
from optimist_core.environments.seeded import lower_bound
from optimist_core.environments.unit_interval import tilt, window
from optimist_core.errors import InputError, OptimistError, PlanningError
from optimist_core.mdp import MDP
from optimist_core.own_radius import BoxRadius, KLRadius, L1Radius
from optimist_reference.secretary import secretary_best_cutoff, secretary_choice, secretary_success

__all__ = [
    "KLUCB",
    "KLUCRL",
    "MDP",
    "PSRL",
    "SCAL",
    "UCB",
    "UCB1",
    "UCCRL",
    "UCRL2",
    "UCRL2B",
    "UCRL3",
    "BoxRadius",
    "ColoredUCRL2",
    "Colouring",
    "ContinuousMDP",
    "Elimination",
    "EpsilonGreedy",
    "Greedy",
    "InputError",
    "KLRadius",
    "L1Radius",
    "Learner",
    "OptimistError",
    "PlanningError",
    "Result",
    "Results",
    "SCALPlus",
    "Thompson",
    "Trace",
    "UCRLMix",
    "bandit",
    "bounds",
    "check_coverage",
    "diameter",
    "diameters",
    "effective_support",
    "evaluate",
    "exact_colouring",
    "experiment",
    "four_room",
    "garnet",
    "grid",
    "inventory",
    "is_communicating",
    "load",
    "lower_bound",
    "make",
    "methods",
    "read_grid",
    "read_trace",
    "rerun",
    "riverswim",
    "run",
    "secretary",
    "secretary_best_cutoff",
    "secretary_choice",
    "secretary_success",
    "solve",
    "solve_exactly",
    "span_example",
    "three_state",
    "tilt",
    "torus",
    "two_room",
    "two_state",
    "value_iteration",
    "window",
]
