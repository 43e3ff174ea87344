"""Sets up a gauntlet, and the duel, which is a gauntlet of one candidate against a baseline."""

import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, TypeVar

from arena.api.folder import LeagueFolder
from arena.api.reading.ranking import gauntlet_result
from arena.api.resolve import BotRef, ResolvedBot, of_version
from arena.api.setup import Setup
from arena.api.tournaments import begin_run
from arena.bots.params import check_params
from arena.errors import InputError
from arena.model.entrants import Entrant
from arena.model.rows import Duel, GauntletResult
from arena.sandbox import janitor
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import Goal, Length
from arena.store.tournament import add_tournament
from arena.text import count
from arena.tournament.all_kinds import GAUNTLET
from arena.tournament.gauntlet.scheduler import GauntletScheduler
from arena.tournament.gauntlet.verdicts import Verdicts

_log = logging.getLogger(__name__)
MOST_VARIANTS = 100
Result = TypeVar("Result")


@dataclass(frozen=True)
class GauntletRequest:
    """What the user wants to know, and how long they will wait."""

    field: Sequence[BotRef]
    baseline: BotRef | None
    best: bool
    margin: float
    min_boards: int
    deadline: float
    seed: str
    cluster: str | None
    in_process: bool = False


def gauntlet(
    setup: Setup,
    bots: Sequence[BotRef],
    params: Mapping[str, object],
    request: GauntletRequest,
    show: Callable[[GauntletResult], None],
) -> GauntletResult:
    if request.best and request.baseline is not None:
        raise InputError("--best and --baseline ask different things. Give only one of them.")
    if params and not bots:
        raise InputError("--param needs a bot to vary. Name one: arena gauntlet BOT --param ...")
    grid = _grid(params, len(bots))
    if bots:
        found = _find(setup, bots)
        candidates = [replace(it, params={**it.params, **each}) for it in found for each in grid]
    else:
        baseline = None if request.baseline is None else setup.find(request.baseline)
        league = [of_version(it) for it in setup.folder.bots() if it.active]
        candidates = [it for it in league if not (baseline and _is_same(it, baseline))]
    if len(candidates) < (1 if request.baseline is not None else 2):
        raise InputError(
            "A gauntlet needs two candidates, or one and a --baseline. Name some bots, vary one"
            " with --param, or submit some to the league."
        )
    plan, stores = _plan(setup, candidates, request), setup.folder.exists()

    def result(verdicts: Verdicts) -> GauntletResult:
        it = gauntlet_result(verdicts)
        return it if stores else replace(it, tournament=None)

    with _league(setup, stores) as folder:
        return _play(setup, folder, plan, request, result, show)


def duel(setup: Setup, a: BotRef, request: GauntletRequest, show: Callable[[Duel], None]) -> Duel:
    """A is the one candidate, and B is the request's baseline."""
    plan = _plan(setup, [setup.find(a)], request)
    if request.cluster is None:
        setup.host(plan.entrants, must_build=True)

    def result(verdicts: Verdicts) -> Duel:
        it = gauntlet_result(verdicts)
        [row] = it.candidates
        forfeits = {f"A ({a})": row.forfeit, f"B ({request.baseline})": it.baseline_forfeit}
        reasons = [f"{who} {why}" for who, why in forfeits.items() if why]
        verdict = row.verdict
        if it.baseline_forfeit:
            verdict = "undecided" if row.forfeit else "better"
        return Duel(
            *(verdict, row.difference, row.low, row.high, row.boards, it.unit, it.margin),
            forfeit="\n".join(reasons) or None,
            field=it.field,
            void=it.void,
            repeats=row.repeats,
        )

    with _league(setup, stores=False) as folder:
        return _play(setup, folder, plan, request, result, show)


def _grid(params: Mapping[str, object], bots: int) -> list[dict[str, Any]]:
    """Every combination of the values."""
    values = [list(it) if isinstance(it, list | tuple | range) else [it] for it in params.values()]
    size = prod(map(len, values)) * bots
    if params and not 1 <= size <= MOST_VARIANTS:
        raise InputError(
            f"--param makes {count(size, 'candidate')}; 1 to {MOST_VARIANTS} may play."
        )
    grid = (check_params(dict(zip(params, each, strict=True))) for each in product(*values))
    return list({repr(each): each for each in grid}.values())


def _find(setup: Setup, bots: Sequence[BotRef]) -> list[ResolvedBot]:
    """Bots from outside the league that would share a name keep the paths that they were given."""
    found = {str(bot): setup.find(bot) for bot in bots}
    uses = Counter(it.name for it in found.values())
    return [
        replace(it, name=given) if uses[it.name] > 1 and not it.version else it
        for given, it in found.items()
    ]


def _is_same(a: ResolvedBot, b: ResolvedBot) -> bool:
    return (a.name, a.digest, a.params) == (b.name, b.digest, b.params)


def _plan(
    setup: Setup, candidates: Sequence[ResolvedBot], request: GauntletRequest
) -> GauntletPlan:
    has_baseline = request.baseline is not None
    head_to_head = has_baseline and not request.field and setup.game.players == 2
    entrants = [bot.entrant for bot in candidates]

    def add(given: BotRef, role: str) -> None:
        """Under the name that it was given, and with its role if that is a candidate's too."""
        entrant, name = setup.find(given).entrant, str(given)
        while name in [other.name for other in entrants]:
            name += f" ({role})"
        entrants.append(Entrant(name, 0, entrant.digest, entrant.params))

    if request.baseline is not None:
        add(request.baseline, "baseline")
    if not head_to_head:
        for rival in request.field or [setup.game.load().house_bot]:
            add(rival, "field")
    terms = Terms(
        len(candidates),
        request.margin,
        has_baseline,
        head_to_head,
        request.best,
        request.min_boards,
        in_process=request.in_process,
    )
    if request.in_process:
        setup.check_in_process(entrants, request.cluster)
    return setup.plan(GauntletPlan, entrants, request.seed, terms=terms)


@contextmanager
def _league(setup: Setup, stores: bool) -> Iterator[LeagueFolder]:
    """Where the matches go: to the user's league, or to one that lasts only as long as the run."""
    if stores:
        yield setup.folder
        return
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as scratch:
        folder = LeagueFolder(Path(scratch))
        folder.create()
        yield folder


def _play(
    setup: Setup,
    folder: LeagueFolder,
    plan: GauntletPlan,
    request: GauntletRequest,
    result: Callable[[Verdicts], Result],
    show: Callable[[Result], None],
) -> Result:
    with folder.database() as database, folder.lock.hold(gauntlet=True) as claim:
        if folder is setup.folder:
            for digest in {plan.house, *(it.digest for it in plan.entrants)}:
                setup.keep(digest)
        with setup.pool(plan.entrants, plan.game, request.cluster, request.in_process) as pool:
            stored = add_tournament(database, plan, Goal())
            claim(stored.number)
            if folder is setup.folder:
                _log.info("The gauntlet is tournament %d.", stored.number)
            scheduler = GauntletScheduler(stored)
            verdicts = scheduler.verdicts
            after_round = lru_cache(maxsize=1)(lambda _: result(verdicts))
            length = Length(deadline=request.deadline)
            run = begin_run(
                setup, stored, pool, length, lambda _: show(after_round(verdicts.round))
            )
            GAUNTLET.play_with(scheduler, run)
        return result(verdicts)
