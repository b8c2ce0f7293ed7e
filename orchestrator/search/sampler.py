"""Chooses a problem's next point: one that `where` allows and that has not been chosen before."""

import math
import random
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from orchestrator.model.points import Point
from orchestrator.planning.search_settings import SearchKind
from orchestrator.search.branches import Branch, Position
from orchestrator.search.problems import MAX_REJECTIONS, SearchProblem
from orchestrator.search.surrogate import most_promising_first

_RANDOM_POINTS_FIRST = 12
_POINTS_BEFORE_JUDGING_A_BRANCH = 3
_NEIGHBOUR_STEPS = (1, 2, 3, 4, 5) * 30
_REDRAWS = 100


class _Study:
    """Optuna's view of one branch."""

    def __init__(self, branch: Branch, kind: SearchKind, rng: random.Random) -> None:
        self.branch, self._kind, self._rng = branch, kind, rng
        self.asked, self.best, self.is_open = 0, math.inf, True
        self._results: dict[Position, float] = {}
        self._pending: dict[int, Position] = {}  # by the trial's number
        self._rest = branch.walk(rng)
        self._space: dict[str, BaseDistribution] = {
            str(axis): IntDistribution(0, length - 1)
            if is_ordered
            else CategoricalDistribution(range(length))
            for axis, (length, is_ordered) in enumerate(zip(branch.lengths, branch.is_ordered, strict=True))
        }
        self._study = optuna.create_study(sampler=_optuna_sampler(kind, rng.getrandbits(32)))

    def ask(self, is_fresh: Callable[[Point], bool]) -> tuple[Point, optuna.Trial] | None:
        """The next point: Optuna's choice, unless `where` excludes it or it has been tried."""
        trial = self._study.ask(self._space)
        proposed = tuple(trial.params[axis] for axis in self._space)
        candidates = chain([proposed], self._substitutes(proposed), islice(self._rest, MAX_REJECTIONS))
        chosen = next((position for position in candidates if is_fresh(self.branch.point(position))), None)
        if chosen == proposed:
            return self.branch.point(proposed), self._started(trial, proposed)
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return None if chosen is None else (self.branch.point(chosen), self.ask_for(chosen))

    def ask_for(self, position: Position) -> optuna.Trial:
        self._study.enqueue_trial(dict(zip(self._space, position, strict=True)))
        return self._started(self._study.ask(self._space), position)

    def tell(self, trial: optuna.Trial, seconds: float | None) -> None:
        position = self._pending.pop(trial.number)
        if seconds is None:
            self.is_open &= bool(self._results)
        else:
            self._results[position] = seconds
            self.best = min(self.best, seconds)
        self._study.tell(trial, math.inf if seconds is None else seconds)

    def forget(self, trial: optuna.Trial) -> None:
        del self._pending[trial.number]
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)

    def _started(self, trial: optuna.Trial, position: Position) -> optuna.Trial:
        self.asked += 1
        self._pending[trial.number] = position
        return trial

    def _substitutes(self, proposed: Position) -> Iterator[Position]:
        """Stand-ins for a repeat. They reach beyond it, since tpe may have settled on a local best."""
        drawn = [self.branch.random_position(self._rng) for _ in range(_REDRAWS)]
        if self._kind == "tpe" and len(self._results) >= _RANDOM_POINTS_FIRST:
            drawn += [self.branch.near(proposed, steps, self._rng) for steps in _NEIGHBOUR_STEPS]
            untried = [position for position in dict.fromkeys(drawn) if position not in self._results]
            pending = list(self._pending.values())
            drawn = untried and most_promising_first(self.branch, untried, self._results, pending)
        yield from drawn


class Sampler:
    def __init__(
        self, problem: SearchProblem, allow: Callable[[Point], bool], kind: SearchKind, seed: int
    ) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._allow, self._kind = allow, kind
        self._rng = random.Random(f"{seed} {problem.label()}")
        self._studies = [_Study(branch, kind, self._rng) for branch in problem.branches]
        self._trials: dict[Point, tuple[_Study, optuna.Trial]] = {}

    def ask(self) -> Point | None:
        """The next point to try; None when no point is left."""
        while studies := [study for study in self._studies if study.is_open]:
            study = self._next_of(studies)
            if chosen := study.ask(self._is_fresh):
                self._trials[chosen[0]] = study, chosen[1]
                return chosen[0]
            study.is_open = False
        return None

    def adopt(self, point_id: str, coordinates: dict[str, Any]) -> Point | None:
        """Takes a point that was chosen elsewhere, unless it is not in the space or was taken before."""
        for study in self._studies:
            position = study.branch.position_of(coordinates)
            if position is not None and (point := study.branch.point(position)).id == point_id:
                if not self._is_fresh(point):
                    return None
                self._trials[point] = study, study.ask_for(position)
                return point
        return None

    def tell(self, point: Point, seconds: float | None) -> None:
        """Learns a time, infinite for a failure. None, for a skip, closes a branch where nothing ran."""
        study, trial = self._trials[point]
        study.tell(trial, seconds)

    def forget(self, point: Point) -> None:
        """Closes a point's trial without learning from it."""
        study, trial = self._trials[point]
        study.forget(trial)

    def _is_fresh(self, point: Point) -> bool:
        return point not in self._trials and self._allow(point)

    def _next_of(self, studies: list[_Study]) -> _Study:
        """The branch to draw from. Each gets a few points; tpe then favours those with the best results."""
        least_tried = min(studies, key=lambda study: study.asked)
        if self._kind == "random" or least_tried.asked < _POINTS_BEFORE_JUDGING_A_BRANCH:
            return least_tried
        ranked = sorted(studies, key=lambda study: study.best)
        return self._rng.choices(ranked, [rank**-2 for rank in range(1, len(ranked) + 1)])[0]


def batch_size(tried: int) -> int:
    """Points in the next batch. They share builds and a baseline, but cannot learn from each other."""
    return min(max(4, tried // 12), 16)


def _optuna_sampler(kind: SearchKind, seed: int) -> optuna.samplers.BaseSampler:
    if kind == "random":
        return optuna.samplers.RandomSampler(seed)
    return optuna.samplers.TPESampler(
        seed=seed, n_startup_trials=_RANDOM_POINTS_FIRST, multivariate=True, constant_liar=True
    )
