import pandas as pd
import pytest

from optimist import Results


@pytest.fixture
def made_up():
    """Results with these final regrets, by algorithm."""

    def build(finals, environment="m", seed=0, horizon=100):
        rows = [
            (environment, label, run, horizon, value)
            for label, values in finals.items()
            for run, value in enumerate(values)
        ]
        frame = pd.DataFrame(rows, columns=["environment", "algorithm", "run", "time", "regret"])
        return Results.from_frame(frame if seed is None else frame.assign(seed=seed))

    return build
