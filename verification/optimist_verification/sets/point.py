"""Single laws."""

from optimist_fast.learners.psrl import Posterior
from optimist_fast.learners.scal_plus import Attracted
from optimist_fast.statistics import Statistics
from optimist_reference.sets.point import Points
from optimist_verification.sets.protocol import dense, spread


@dense.register
def _drawn(posterior: Posterior, statistics: Statistics, states: int) -> Points:
    return Points(posterior.law.reshape(states, -1, states).copy())


@dense.register
def _attracted(laws: Attracted, statistics: Statistics, states: int) -> Points:
    samples = spread(statistics.samples.astype(float), 0 * laws.sample_weight, statistics, states)
    samples[..., 0] += 1
    return Points(samples * laws.sample_weight.reshape(states, -1, 1))
