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
from optimist.files.traces import Trace, read_trace
from optimist.folders.methods import methods
from optimist.folders.reading import load
from optimist.folders.rerunning import rerun
from optimist.grid_files import read_grid
from optimist.names import make
from optimist.own.coverage import check_coverage
from optimist.result import Result
from optimist.results import Results
from optimist.running import experiment, run
from optimist.stepping import Learner
from optimist_reference.algorithms.bandits import (
    KLUCB,
    UCB,
    UCB1,
    Elimination,
    EpsilonGreedy,
    Greedy,
    Thompson,
)
from optimist_reference.algorithms.coloured import ColoredUCRL2
from optimist_reference.algorithms.kl_ucrl import KLUCRL
from optimist_reference.algorithms.posterior import PSRL
from optimist_reference.algorithms.span_bounded import SCAL, UCCRL, SCALPlus
from optimist_reference.algorithms.ucrl import UCRL2, UCRL3
from optimist_reference.algorithms.ucrl2b import UCRL2B
from optimist_reference.algorithms.ucrl_mix import UCRLMix
from optimist_reference.colouring import Colouring
from optimist_reference.continuous import ContinuousMDP
from optimist_reference.environments import garnet, riverswim
from optimist_reference.environments.bandits import bandit
from optimist_reference.environments.examples import span_example, three_state, two_state
from optimist_reference.environments.grids import four_room, grid, torus, two_room
from optimist_reference.environments.inventories import inventory
from optimist_reference.environments.lower_bounds import lower_bound
from optimist_reference.environments.secretaries import secretary
from optimist_reference.environments.unit_interval import tilt, window
from optimist_reference.errors import InputError, OptimistError, PlanningError
from optimist_reference.mdp import MDP
from optimist_reference.own_radius import BoxRadius, KLRadius, L1Radius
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
