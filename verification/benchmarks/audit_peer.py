"""Audit `statisticalrl-learners`, which runs in a virtual environment of its own.

Usage: python -m verification.benchmarks.audit_peer PATH_OF_THAT_ENVIRONMENT'S_PYTHON
"""

import functools
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from optimist import audit

STATES, ACTIONS = 5, 2


@functools.cache
def server() -> Any:
    """One for all audits. They cannot copy a cached function, so they call it from a thread."""
    command = [sys.argv[1], str(Path(__file__).with_name("audit_peer_server.py"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(*request: object) -> Any:
    print(json.dumps(request, default=lambda x: x.tolist()), file=server().stdin, flush=True)
    return json.loads(server().stdout.readline())


def part(name: str, answer: Callable[[Any], Any] = list) -> Callable[..., Any]:
    def call(*arguments: object) -> Any:
        return answer(ask(name, *arguments))

    call.__name__ = name
    return call


class Remote:
    def __init__(self, *description: object) -> None:
        self.description = description

    def reset(self, state: int) -> None:
        self.last_step: dict[str, object] | None = None
        ask("start", *self.description, state)

    def play(self, state: int) -> int:
        action, self.episodes = ask("play", state, self.last_step)
        return int(action)

    def update(self, *step: float) -> None:
        self.last_step = {"step": step}


def live(name: str, algorithm: str, states: int = STATES, exposed: bool = True) -> object:
    learner = type(name, (Remote,), {})(name, states, ACTIONS)
    looks: dict[str, Any] = {"episode": lambda it: it.episodes, "expose": lambda _: ask("expose")}
    return audit.learner(learner, algorithm, states, ACTIONS, **(looks if exposed else {}))


def reports() -> Iterator[object]:
    yield audit.maximiser(part("ucrl2_maximiser"), "l1")
    yield audit.maximiser(part("ucrl2b_maximiser"), "box")
    yield audit.maximiser(part("klucrl_maximiser"), "kl")
    yield audit.maximiser(part("ucrl3_maximiser"), "noss")
    yield audit.interval(part("ucrl2b_interval"))
    yield audit.interval(part("ucrl3_interval"))
    yield audit.planner(part("ucrl2_planner", tuple), "l1")
    yield audit.planner(part("ucrl2_planner", tuple), "l1", warm=True)
    yield live("UCB", "ucb1", states=1, exposed=False)
    yield live("UCRL2", "ucrl2", exposed=False)
    yield live("UCRL2", "ucrl2")
    yield live("UCRL3", "ucrl3")
    yield live("KLUCRL", "kl-ucrl")
    yield live("UCRL2B", "ucrl2b")


if __name__ == "__main__":
    for report in reports():
        print(report, end="\n\n", flush=True)
