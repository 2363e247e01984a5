from pathlib import Path

import numpy as np
import pytest

import optimist


@pytest.mark.parametrize("algorithm", ["ucrl2", "mine.py:Wanderer"])
def test_python_and_the_command_write_the_steps_of_run_0(algorithm, shell):
    result = optimist.run(algorithm, "riverswim", 300, 2, trace=Path("python.csv"))
    shell(f"run {algorithm} --env riverswim --horizon 300 --runs 1 --trace command.csv")
    assert Path("python.csv").read_text() == Path("command.csv").read_text()
    state, action = np.loadtxt("python.csv", int, delimiter=",", skiprows=1, usecols=(0, 1)).T
    visits = np.zeros_like(result.visits[0])
    np.add.at(visits, (state, action), 1)
    assert (visits == result.visits[0]).all()


def test_a_trace_of_a_grid_is_refused():
    with pytest.raises(optimist.InputError, match="one algorithm on one environment"):
        optimist.experiment(["ucrl2", "psrl"], "riverswim", 9, trace="steps.csv")
