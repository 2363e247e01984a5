"""A model as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete

from optimist.names import make_finite
from optimist_core.errors import InputError
from optimist_core.mdp import MDP
from optimist_reference.simulator import Simulator

Info = dict[str, Any]


def to_gymnasium(mdp: str | MDP) -> "ModelEnv":
    """An environment that never ends. `info["action_mask"]` marks the available actions."""
    return ModelEnv(make_finite(mdp))


class ModelEnv(gymnasium.Env[Any, Any]):
    """Gymnasium lets any action be played, so an unavailable one stays and pays the least reward.

    That changes no optimal gain, as no policy earns less.
    """

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.observation_space = Discrete(mdp.states)
        self.action_space = Discrete(mdp.actions)
        self.spec = EnvSpec("optimist/Model-v0", f"{__name__}:ModelEnv", kwargs={"mdp": mdp})
        self._simulator: Simulator | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self._simulator = Simulator(self.mdp, self.np_random)
        return self.mdp.start, self._info(self.mdp.start)

    def step(self, action: Any) -> tuple[int, float, bool, bool, Info]:
        if self._simulator is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not self.action_space.contains(action):
            raise InputError(f"action should be 0 to {self.mdp.actions - 1}, got {action!r}")
        reward, state = self.mdp.reward_range[0], self._simulator.state
        if self.mdp.available[state, int(action)]:
            reward, state = self._simulator.step(int(action))
        return state, reward, False, False, self._info(state)

    def _info(self, state: int) -> Info:
        return {"action_mask": self.mdp.available[state].astype(np.int8)}
