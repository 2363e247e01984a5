"""Inventory management: order stock each month, then meet a random demand."""

from typing import Annotated

import numpy as np
from pydantic import Field

from optimist_core.environments.registry import environment
from optimist_core.mdp import MDP
from optimist_core.mdp_size import require_size
from optimist_core.options import Whole

Money = Annotated[float, Field(ge=0, le=1e15)]


@environment
def inventory(
    capacity: Annotated[Whole, Field(ge=1)] = 10,
    max_demand: Annotated[Whole, Field(ge=1, le=1000)] = 6,
    price: Money = 8,
    unit_cost: Money = 2,
    order_cost: Money = 4,
    holding_cost: Money = 1,
) -> MDP:
    """A warehouse: the state is the stock, the action an order that fits, the reward the profit.

    An order arrives at once, and holding is charged on the stock that includes it. Then comes a
    demand that is Binomial(`max_demand`, 1/2), of which the unmet part is lost.
    """
    from scipy.stats import binom

    levels = capacity + 1
    require_size(levels, levels, levels * (levels + 1) // 2 * (max_demand + 1))
    stock, on_hand = (column[:, None] for column in np.triu_indices(levels))
    demand = np.arange(max_demand + 1)
    order, sold = on_hand - stock, np.minimum(on_hand, demand)
    profit = price * sold - order_cost * (order > 0) - unit_cost * order - holding_cost * on_hand
    columns = (stock, order, on_hand - sold, binom.pmf(demand, max_demand, 0.5), profit)
    return MDP.from_outcomes(*(column.ravel() for column in np.broadcast_arrays(*columns)))
