"""The algorithms by name, with their options.

A class with a `name` in any module here is registered. Each twin builds it in its package
`learners`, and the command line, the checks and the benchmarks read `ALGORITHMS`. Some checks
take their seeds from its order, which is that of the modules and of the classes in each.
"""

from optimist_core.algorithms.base import Algorithm
from optimist_core.discovery import members

ALGORITHMS: dict[str, type[Algorithm]] = {
    kind.name: kind
    for kind in members(__name__)
    if isinstance(kind, type) and issubclass(kind, Algorithm) and "name" in vars(kind)
}
