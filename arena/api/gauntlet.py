"""Sets up a gauntlet, and the duel, which is a gauntlet of one candidate against a baseline."""

import json
import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, TypeVar

from arena.api.entrants import names_only_versions
from arena.api.folder import LeagueFolder
from arena.api.ladder import wait_for_uploads
from arena.api.names import SAMPLE
from arena.api.reading.ranking import gauntlet_result
from arena.api.resolve import BotRef, ResolvedBot, of_version
from arena.api.setup import Setup
from arena.api.tournaments import begin_run
from arena.bots.params import check_params
from arena.bots.program_hash import program_hash
from arena.errors import InputError, suggest
from arena.model.entrants import Entrant
from arena.model.rows import Duel, GauntletResult, Progress
from arena.reports.notices import undeclared_sides
from arena.sandbox import janitor
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import Goal, Length
from arena.store.tournament import add_tournament
from arena.text import count
from arena.tournament.all_kinds import GAUNTLET
from arena.tournament.gauntlet.scheduler import GauntletScheduler
from arena.tournament.gauntlet.verdicts import Verdicts
from arena.tournament.tied_seats import tied_seats

_log = logging.getLogger(__name__)
_MOST_VARIANTS = 100
_Result = TypeVar("_Result")
"""What a run is read as: a GauntletResult or a Duel."""


@dataclass(frozen=True)
class GauntletRequest:
    """What the user wants to know, and how long they will wait."""

    field: Sequence[BotRef]
    """The bots that the candidates play against. If it is empty, they play the house bot, or in a
    game for two seats or two sides the baseline itself, if there is one.
    """
    baseline: BotRef | None
    best: bool
    margin: float
    min_boards: int
    deadline: float
    """When to stop, as `time.time()`."""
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
    """Play a new gauntlet, and return its table. `show` is given the table as it goes.

    The candidates are `bots`, each with every combination of `params`, or else the league's active
    bots. The gauntlet is stored only if the folder holds a league.
    """
    if request.best and request.baseline is not None:
        raise InputError("--best and --baseline ask different things. Give only one of them.")
    if params and not bots:
        raise InputError("--param needs a bot to vary. Name one: arena gauntlet BOT --param ...")
    grid = _grid(params, len(bots))
    if not names_only_versions(bots):
        request = replace(request, deadline=request.deadline + wait_for_uploads(setup.folder))
    if bots:
        candidates = [
            replace(bot, params={**bot.params, **combination})
            for bot in _find(setup, bots)
            for combination in grid
        ]
    else:
        baseline = None if request.baseline is None else setup.find(request.baseline)
        active = [of_version(version) for version in setup.folder.bots() if version.active]
        candidates = [bot for bot in active if not (baseline and _is_same(bot, baseline))]
    if len(candidates) < (1 if request.baseline is not None else 2):
        raise InputError(
            "A gauntlet needs two candidates, or one and a --baseline. Name some bots, vary one"
            " with --param, or submit some to the league."
        )
    plan = _plan(setup, candidates, request)
    is_kept = setup.folder.exists()

    def read_result(verdicts: Verdicts) -> GauntletResult:
        result = gauntlet_result(verdicts)
        return result if is_kept else replace(result, tournament=None)

    with nullcontext(setup.folder) if is_kept else _temporary_league() as folder:
        return _play(setup, folder, plan, request, read_result, show)


def duel(setup: Setup, a: BotRef, request: GauntletRequest, show: Callable[[Duel], None]) -> Duel:
    """Compare bot A with B, which is the request's baseline. Nothing is stored in the league."""
    plan = _plan(setup, [setup.find(a)], request)
    if request.cluster is None:
        setup.host(plan.entrants, must_build=True)

    def read_result(verdicts: Verdicts) -> Duel:
        return as_duel(gauntlet_result(verdicts), a=str(a), b=str(request.baseline))

    with _temporary_league() as folder:
        return _play(setup, folder, plan, request, read_result, show)


def as_duel(result: GauntletResult, a: str, b: str) -> Duel:
    """Read a gauntlet of one candidate, called `a`, and a baseline, called `b`, as a duel."""
    [row] = result.candidates
    forfeits = {f"A ({a})": row.forfeit, f"B ({b})": result.baseline_forfeit}
    reasons = [f"{who} {why}" for who, why in forfeits.items() if why]
    duel = Duel(
        verdict=row.verdict,
        difference=row.difference,
        low=row.low,
        high=row.high,
        boards=row.boards,
        unit=result.unit,
        margin=result.margin,
        forfeit="\n".join(reasons) or None,
        field=result.field,
        void=result.void,
        repeats=row.repeats,
        same_code=row.same_code,
    )
    if result.baseline_forfeit:
        verdict = "undecided" if row.forfeit else "better"
        return replace(duel, verdict=verdict, difference=None, low=None, high=None)
    return duel


def _grid(params: Mapping[str, object], bots: int) -> list[dict[str, Any]]:
    """Every distinct combination of the parameters' values, for that many bots to be given.

    A parameter has one value, or a list, tuple or range of them.
    """
    values = [
        list(given) if isinstance(given, list | tuple | range) else [given]
        for given in params.values()
    ]
    size = prod(map(len, values)) * bots
    if params and not 1 <= size <= _MOST_VARIANTS:
        raise InputError(
            f"--param makes {count(size, 'candidate')}; 1 to {_MOST_VARIANTS} may play."
        )
    distinct = {}
    for chosen in product(*values):
        combination = check_params(dict(zip(params, chosen, strict=True)))
        distinct[repr(combination)] = combination
    return list(distinct.values())


def _find(setup: Setup, bots: Sequence[BotRef]) -> list[ResolvedBot]:
    """Find the bots. One from outside the league is called by its path if its name is shared."""
    by_reference = {str(bot): setup.find(bot) for bot in bots}
    uses = Counter(bot.name for bot in by_reference.values())
    return [
        replace(bot, name=reference) if uses[bot.name] > 1 and not bot.version else bot
        for reference, bot in by_reference.items()
    ]


def _check_model_parameter(setup: Setup, bot: ResolvedBot) -> None:
    """Raise InputError if sample:llm is given a model that bots may not call.

    It would forfeit, and the other model would be called the best.
    """
    gateway = setup.settings.gateway
    if gateway and bot.origin == f"{SAMPLE}llm":
        model = str(bot.params.get("model", ""))
        if model and model not in gateway.models:
            hint = suggest(model, gateway.models)
            raise InputError(f"{bot.name} cannot play: [gateway] has no model {model!r}. {hint}")


def _is_same(a: ResolvedBot, b: ResolvedBot) -> bool:
    return (a.name, a.digest, a.params) == (b.name, b.digest, b.params)


def _plan(
    setup: Setup, candidates: Sequence[ResolvedBot], request: GauntletRequest
) -> GauntletPlan:
    """Make the plan. Its entrants are the candidates, then any baseline, then the field."""
    has_baseline = request.baseline is not None
    head_to_head = has_baseline and not request.field and setup.table_size == 2
    for candidate in candidates:
        _check_model_parameter(setup, candidate)
    entrants = [bot.entrant for bot in candidates]

    def add(given: BotRef, role: str) -> None:
        """Add an entrant, named as the user gave it. If that name is taken, its role is added."""
        bot = setup.find(given)
        _check_model_parameter(setup, bot)
        entrant = bot.entrant
        name = str(given)
        while name in [other.name for other in entrants]:
            name += f" ({role})"
        entrants.append(Entrant(name, version=0, digest=entrant.digest, params=entrant.params))

    if request.baseline is not None:
        add(request.baseline, "baseline")
    twins = find_twins(setup, entrants)
    if not head_to_head:
        for rival in request.field or [setup.game.load().house_bot]:
            add(rival, "field")
    terms = Terms(
        candidates=len(candidates),
        margin=request.margin,
        baseline=has_baseline,
        head_to_head=head_to_head,
        best=request.best,
        min_boards=request.min_boards,
        in_process=request.in_process,
        twins=twins,
    )
    if request.in_process:
        setup.check_in_process(entrants, request.cluster)
    plan = setup.plan(GauntletPlan, entrants, request.seed, terms=terms)
    if plan.mixes_partners:
        _log.info("Partners are mixed: each bot's partners, like its opponents, are of the field.")
    elif plan.game.sides and request.in_process:
        _log.info("In process, partners have their own variables, but could share files.")
    return plan


def find_twins(setup: Setup, entrants: Sequence[Entrant]) -> list[list[int]]:
    """The groups of entrants that have the same files and parameters."""
    programs = {}
    groups = defaultdict(list)
    for number, entrant in enumerate(entrants):
        if entrant.digest not in programs:
            setup.verify(entrant)
            programs[entrant.digest] = program_hash(setup.source(entrant.digest))
        groups[programs[entrant.digest], json.dumps(entrant.params, sort_keys=True)].append(number)
    return [group for group in groups.values() if len(group) > 1]


@contextmanager
def _temporary_league() -> Iterator[LeagueFolder]:
    """An empty league, to hold the matches of a run that is not kept."""
    with tempfile.TemporaryDirectory(dir=janitor.folder()) as scratch:
        folder = LeagueFolder(Path(scratch))
        folder.create()
        yield folder


def _play(
    setup: Setup,
    folder: LeagueFolder,
    plan: GauntletPlan,
    request: GauntletRequest,
    read_result: Callable[[Verdicts], _Result],
    show: Callable[[_Result], None],
) -> _Result:
    """Store the plan in `folder`, play it while showing the result so far, and return the last."""
    is_kept = folder is setup.folder
    with folder.database() as database, folder.lock.hold_for_gauntlet() as claim:
        if is_kept:
            setup.keep_game()
            for digest in {entrant.digest for entrant in plan.entrants}:
                setup.keep(digest)
        with setup.pool(plan.entrants, plan.game, request.cluster, request.in_process) as pool:
            stored = add_tournament(database, plan, Goal())
            claim(stored.number)
            if is_kept:
                _log.info("The gauntlet is tournament %d.", stored.number)
            scheduler = GauntletScheduler(stored, request.deadline)
            verdicts = scheduler.verdicts

            # Progress is shown several times a second, but the result changes only once a round.
            @lru_cache(maxsize=1)
            def result_after(rounds: int) -> _Result:
                return read_result(verdicts)

            def show_result(progress: Progress) -> None:
                show(result_after(verdicts.round))

            run = begin_run(setup, stored, pool, Length(deadline=request.deadline), show_result)
            GAUNTLET.play_with(scheduler, run)
        if len(tied := tied_seats(stored)) > 1:
            _log.warning("%s", undeclared_sides(tied))
        return read_result(verdicts)
