"""Gathers the figures that anyone may see. The report and the site both take theirs from here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.api.reading.entrant import stats_row
from arena.api.reading.redaction import Redactor, public_fault
from arena.games import Game
from arena.model.match import Scoreline
from arena.model.rows import Fault, Standing, Stats, Status
from arena.reports.html.content import Overview
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of

RatingLine = list[tuple[int, float]]
"""The points of a plot: the number of a match or of a version, and a rating."""

_POINTS_IN_A_REPORT = 120
_POINTS_ON_THE_SITE = 200


class BotFigures(NamedTuple):
    """What may be published of one entrant's play."""

    stats: Stats
    faults: list[Fault]
    """All that are still stored, oldest first."""


def redacted_status(status: Status, stored: StoredTournament, anonymous: bool) -> Status:
    """The status without paths in the game's name and, if `anonymous`, without anyone's name."""
    redactor = Redactor(stored.database, anonymous)
    return replace(status, game=redactor.setting(status.game), title=redactor.text(status.title))


def overview(status: Status, stored: StoredTournament, anonymous: bool) -> Overview:
    """What is played in the tournament, and within which limits."""
    plan, kind = stored.plan, kind_of(stored)
    redactor = Redactor(stored.database, anonymous)
    return Overview(
        status=redacted_status(status, stored, anonymous),
        rules={name: redactor.setting(str(value)) for name, value in plan.game.rules.items()},
        boards=plan.boards,
        opening=plan.opening,
        limits=plan.limits,
        is_rated=kind.is_rated,
        follows_league=kind.follows_league,
        has_planned_end=kind.has_planned_end,
        has_move_time=plan.game.program is None,
    )


def bot_figures(
    stored: StoredTournament, game: Game | None, entrants: Sequence[int], anonymous: bool
) -> dict[int, BotFigures]:
    """Each entrant's statistics and faults. Without `game`, the game's own figures are left out."""
    plan = stored.plan
    only_entrant = entrants[0] if len(entrants) == 1 else None
    faults = defaultdict(list)
    for fault, _ in stored.faults.read(plan, only_entrant):
        faults[fault.bot, fault.version].append(public_fault(fault, anonymous))
    return {
        entrant: BotFigures(
            stats=stats_row(stored, game, entrant),
            faults=faults[plan.name(entrant), plan.entrant(entrant).version],
        )
        for entrant in entrants
    }


def match_faults(stored: StoredTournament, match: int, anonymous: bool) -> list[Fault]:
    """The faults of one match, in order of play. `match` counts from 0."""
    faults = stored.faults.read(stored.plan, match=match)
    return [public_fault(fault, anonymous) for fault, _ in faults]


def rating_lines_as_played(stored: StoredTournament) -> Mapping[str, RatingLine]:
    """Each bot's line in a round robin's report: each of its matches, and its rating after it."""
    lines = defaultdict(list)
    for match, entrant, skill in stored.skills.history():
        lines[stored.plan.name(entrant)].append((match + 1, skill.rating))
    return {bot: _thinned(line, _POINTS_IN_A_REPORT) for bot, line in lines.items()}


def rating_lines_as_of_today(
    stored: StoredTournament, scorelines: Sequence[Scoreline], versions: Iterable[Standing]
) -> Mapping[str, RatingLine]:
    """Each bot's line in a rolling tournament's report.

    It has each of the bot's matches, with today's rating of the version that played it.
    """
    ratings = {(row.bot, row.version): row.rating for row in versions}
    lines = defaultdict(list)
    for scoreline in scorelines:
        for entrant in map(stored.plan.entrant, scoreline.table):
            rating = ratings.get((entrant.name, entrant.version))
            if rating is not None:
                lines[entrant.name].append((scoreline.match + 1, rating))
    return {bot: _thinned(line, _POINTS_IN_A_REPORT) for bot, line in lines.items()}


def rating_line_across_versions(
    stored: StoredTournament, entrants: Sequence[int], now: Standing
) -> RatingLine:
    """One bot's line on the site: ratings that the leaderboard has shown, each with its version.

    `entrants` are the bot's versions, oldest first. The line ends with the bot's row, `now`.
    """
    lines = stored.standings.rating_lines(entrants)
    line = [
        (version, rating)
        for entrant in entrants
        if (version := stored.plan.entrants[entrant].version) <= now.version
        for _, rating in lines.get(entrant, ())
    ]
    return _thinned([*line, (now.version, now.rating)], _POINTS_ON_THE_SITE)


def _thinned(line: RatingLine, most: int) -> RatingLine:
    """No more than `most` of the points, evenly spaced. The last is always among them."""
    step = len(line) // most + 1
    newest_first = line[::-step]
    return newest_first[::-1]
