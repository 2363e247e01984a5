"""Sets of states in which some policy can stay for ever."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from optimist_core.mdp import MDP


def is_weakly_communicating(mdp: MDP) -> bool:
    """Whether one set of states communicates, and every policy leaves all the others for good."""
    pair, target = mdp.outcomes.pair, mdp.outcomes.next_state
    while True:
        source = pair // mdp.actions
        graph = sparse.coo_array((np.ones(len(pair)), (source, target)), (mdp.states, mdp.states))
        component = csgraph.connected_components(graph, connection="strong")[1]
        leaves = np.isin(pair, pair[component[source] != component[target]])
        if not leaves.any():
            return len(np.unique(component[source])) == 1
        pair, target = pair[~leaves], target[~leaves]
