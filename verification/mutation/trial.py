"""Try a mutant on the judges that run its line, the likeliest to kill it first."""

import linecache
import re
import signal
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

import pytest

from . import judges
from .mutants import digest

REFUTED, CRASHED, ENDLESS, SURVIVED = "refuted", "crashed", "endless", "survived"


@dataclass(frozen=True)
class Verdict:
    outcome: str = SURVIVED
    killer: str = ""
    passed: frozenset = frozenset()
    """The judges that a survivor got past."""


class Court:
    def __init__(self, bench, items, planter):
        self.bench = {judge.name: judge for judge in bench}
        self.items, self.planter = items, planter
        self.kills, self.sound = Counter(), {}
        self.reaching = defaultdict(set)
        for judge in bench:
            for line in judge.lines:
                self.reaching[line].add(judge)
        self.lines = list(self.reaching)
        for line in self.lines:
            reaching = self.reaching[line]
            file, function, _ = line.split("\t", 2)
            self.reaching[file, function] |= reaching
            self.reaching[file] |= reaching

    def note(self, mutant, verdict):
        if verdict.outcome == REFUTED and verdict.killer in self.bench:
            judge = self.bench[verdict.killer]
            self.kills.update([(mutant.file, _family(judge)), (mutant.file, mutant.owner, judge)])

    def try_mutant(self, mutant, earlier, seconds):
        """Spend about `seconds` on judges that it has not met."""
        queue = [judge for judge in self._queue(mutant) if judge.name not in earlier.passed]
        if not queue:
            return earlier
        outcomes = self._hear(queue, seconds, mutant)
        if outcomes[-1] == SURVIVED:
            return Verdict(passed=earlier.passed | {judge.name for judge in queue[: len(outcomes)]})
        killer = queue[len(outcomes) - 1]
        if killer not in self.sound:  # the code may have changed since the survey
            self.sound[killer] = self._hear([killer], seconds) == [SURVIVED]
        if not self.sound[killer]:
            return self.try_mutant(mutant, earlier, seconds)
        return Verdict(outcomes[-1], killer.name)

    def _queue(self, mutant):
        """Families of judges share the time, in proportion to their kills in this file."""
        reaching = self._reaching(mutant)
        kills = {judge: self.kills[mutant.file, mutant.owner, judge] for judge in reaching}
        spent, turn = Counter(), {}
        for judge in sorted(reaching, key=lambda judge: (-kills[judge], digest(judge.name))):
            family = _family(judge)
            spent[family] += judge.seconds + 0.002
            weight = (0.3 + self.kills[mutant.file, family]) ** 0.7 * (1 + kills[judge])
            turn[judge] = spent[family] / weight
        return [judge for judge in sorted(turn, key=turn.get) if self.sound.get(judge, True)]

    def _reaching(self, mutant):
        """Those that run its line, or else its function, a line that names it, or its file."""
        text = linecache.getline(str(mutant.path), mutant.line).strip()
        for place in f"{mutant.file}\t{mutant.owner}\t{text}", (mutant.file, mutant.owner):
            if place in self.reaching:
                return self.reaching[place]
        names, twin = mutant.owner.rpartition(".")[2].replace(",", "|"), mutant.file.split("/")[0]
        use = re.compile(rf"{twin}/.*\t.*\t.*\b({names})\b")
        users = [self.reaching[line] for line in self.lines if use.match(line)]
        return set().union(*users) or self.reaching.get(mutant.file, ())

    def _hear(self, queue, seconds, mutant=None):
        """An outcome for each judge heard. Only the last can be a kill."""

        def work(send):
            send("started")
            try:
                if mutant:
                    self.planter.plant(mutant)
            except (ArithmeticError, TypeError, ValueError):  # a constant that cannot be computed
                return send(CRASHED)
            for judge in queue:
                judges.allow(0.5 + 4 * judge.seconds)
                try:
                    judges.run(judge, self.items[judge.test])
                except (AssertionError, pytest.fail.Exception):
                    return send(REFUTED)
                except Exception:
                    return send(CRASHED)
                judges.allow(0)
                send(SURVIVED)
                if time.process_time() > seconds:
                    break
            return None

        messages, ending = judges.in_child(work)
        if len(messages) + bool(ending) < 2:
            raise RuntimeError(f"{mutant and mutant.name} could not be tried")
        return messages[1:] + [ENDLESS if ending == signal.SIGPROF else CRASHED] * bool(ending)


def _family(judge):
    """A claim, or a test with all its parameters."""
    return judge.test if "test_claims_hold" in judge.test else judge.test.partition("[")[0]
