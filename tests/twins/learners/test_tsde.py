import numpy as np
import pytest

import optimist
from optimist_core.algorithms.tsde import TSDE
from optimist_verification.claim import Refuted
from optimist_verification.differential.bookkeeping import require_stated_episodes
from optimist_verification.replay import log_run, replay
from optimist_verification.subjects import unscored_job

ONE_PAIR = optimist.MDP([[[1]]], [[0.5]])
RING = optimist.MDP(np.roll(np.eye(2), 1, axis=1)[:, None], [0, 1])


@pytest.mark.parametrize(
    ("mdp", "growth", "lengths"),
    [
        (ONE_PAIR, 1, [1, 2, 3, 4, 5]),
        (ONE_PAIR, 0.25, [1, 1, 1, 1, 2, 2, 3, 3]),
        (RING, 1, [1, 1, 2, 3, 4]),
        (RING, 0, [1, 1, 1, 1]),
    ],
)
def test_lengths_worked_by_hand(mdp, growth, lengths):
    log = log_run(unscored_job(TSDE(growth=growth), mdp, sum(lengths) + 1, seed=0))
    assert np.diff(list(log.episodes)).tolist() == lengths
    replay(log)


def test_the_recount_finds_an_episode_that_ends_early_or_late():
    log = log_run(unscored_job(TSDE(), optimist.riverswim(), 2000, seed=0))
    starts = np.array(list(log.episodes))
    require_stated_episodes(log.job, log.outcomes, starts)
    roomy = np.flatnonzero((np.diff(starts)[:-1] > 1) & (np.diff(starts)[1:] > 1)) + 1
    for moved in roomy:
        for shift in (-1, 1):
            wrong = starts + shift * (np.arange(len(starts)) == moved)
            with pytest.raises(Refuted, match="episode"):
                require_stated_episodes(log.job, log.outcomes, wrong)


def test_the_table_names_the_pair_whose_count_doubled():
    table = optimist.episodes("tsde", "riverswim", 3000)
    assert set(table.ended_by) == {"budget", "length", "horizon"}
    by_length = (table.ended_by == "length").to_numpy()[1:]
    assert (np.diff(table.length)[by_length] == 1).all()
    assert (table.ended_by.iloc[0], table.end_state.iloc[0]) == ("budget", 0)
