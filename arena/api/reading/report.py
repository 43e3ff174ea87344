"""Gathers what the HTML report may publish of a tournament, and picks its replays."""

import heapq
import logging
import time
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from arena.api.reading import ranking
from arena.api.reading.boards import board_replay, public_fault
from arena.api.reading.entrant import stats_row
from arena.api.reading.redaction import Redactor, public_gauntlet
from arena.api.reading.replays import load_game
from arena.errors import ArenaError
from arena.games import Game
from arena.model.match import Scoreline
from arena.model.move_times import seconds_of
from arena.model.rows import Fault, Leaderboard, RankBy, Standing, Status
from arena.reports.html import folder, pages
from arena.reports.html.content import (
    BoardId,
    BoardReplay,
    GauntletReport,
    Overview,
    Profile,
    Report,
    ScoredBoard,
)
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of
from arena.tournament.gauntlet.verdicts import Verdicts

REPLAY_BOARDS = 400
REPLAY_BYTES = 8_000_000
REPLAY_SECONDS = 12.0
"""A replay is made by playing the game again, and nothing else bounds how slow a game is."""

_EXTREMES = 3
_FAULTS_A_BOT = 50
_FAULT_ROWS = 5_000
_RATING_POINTS = 120

_log = logging.getLogger(__name__)


def write_report(
    status: Status, stored: StoredTournament, out: Path, rank_by: RankBy, anonymous: bool
) -> Path:
    """Returns the report's index.html."""
    out = out.expanduser()
    folder.check(out)
    if not kind_of(stored).is_rated:
        result = public_gauntlet(
            ranking.gauntlet_result(Verdicts.so_far(stored)), Redactor(stored.database, anonymous)
        )
        files = pages.render_gauntlet(GauntletReport(_overview(status, stored, anonymous), result))
    else:
        files = pages.render(gather(status, stored, rank_by, anonymous))
    return folder.write(out, files)


def gather(
    status: Status, stored: StoredTournament, rank_by: RankBy = "rating", anonymous: bool = False
) -> Report:
    """The rows all come from `stored`, so that they agree though a run adds to the league."""
    leaderboard = ranking.leaderboard(stored, rank_by, all_versions=False, with_authors=False)
    try:
        game = load_game(stored)
    except ArenaError as error:
        _log.warning("The report has no replays, and none of the game's figures. %s", error)
        game = None
    profiles = _profiles(stored, game, leaderboard, anonymous)
    return Report(
        overview=_overview(status, stored, anonymous),
        leaderboard=leaderboard,
        profiles=profiles,
        meetings=kind_of(stored).meetings(stored),
        replays=_replays(stored, game, profiles, anonymous) if game else {},
    )


def _overview(status: Status, stored: StoredTournament, anonymous: bool) -> Overview:
    plan = stored.plan
    redactor = Redactor(stored.database, anonymous)
    return Overview(
        status=replace(
            status, game=redactor.setting(status.game), title=redactor.text(status.title)
        ),
        rules={name: redactor.setting(str(value)) for name, value in plan.game.rules.items()},
        boards=plan.boards,
        opening=plan.opening,
        limits=plan.limits,
    )


def _profiles(
    stored: StoredTournament, game: Game | None, leaderboard: Leaderboard, anonymous: bool
) -> list[Profile]:
    plan, lines, standings = stored.plan, stored.scorelines(), leaderboard.rows
    entrants = {plan.name(number): number for number in stored.entrants.current()}
    numbers = _page_numbers(stored, anonymous)
    scores = _scores(lines, set(entrants.values()))
    versions: dict[str, list[Standing]] = defaultdict(list)
    if kind_of(stored).follows_league:
        rows = ranking.leaderboard(stored, "rating", all_versions=True, with_authors=False).rows
        for row in sorted(rows, key=lambda row: row.version):
            versions[row.bot].append(row)
        ratings = _version_ratings(stored, lines, versions)
    else:
        ratings = _ratings(stored)
    faults = defaultdict(list)
    for fault, _ in stored.faults.read(plan):
        faults[fault.bot, fault.version].append(fault)
    profiles = []
    for standing in standings:
        bot, entrant = standing.bot, entrants[standing.bot]
        times = stored.entrants.habits(entrant).move_times
        best, worst = _extremes(scores[entrant])
        most = min(_FAULTS_A_BOT, _FAULT_ROWS // len(standings))
        listed = _listed(faults[bot, standing.version], most)
        profiles.append(
            Profile(
                number=numbers[bot],
                standing=standing,
                stats=stats_row(stored, game, entrant),
                move_times={seconds_of(bucket): moves for bucket, moves in times.items()},
                ratings=_thinned(ratings[bot]),
                best=best,
                worst=worst,
                faults=[public_fault(fault, anonymous) for fault in listed],
                versions=versions[bot],
            )
        )
    return profiles


def _page_numbers(stored: StoredTournament, anonymous: bool) -> dict[str, int]:
    """By bot. In order of entry, unless that would tell who is who: it may be a class list's."""
    plan = stored.plan
    names = list(dict.fromkeys(map(plan.name, range(len(plan.entrants)))))
    return {name: n for n, name in enumerate(sorted(names) if anonymous else names, 1)}


def _ratings(stored: StoredTournament) -> Mapping[str, list[tuple[int, float]]]:
    """By bot: its rating after each of its matches."""
    history = defaultdict(list)
    for match, entrant, skill in stored.skills.history():
        history[stored.plan.name(entrant)].append((match + 1, skill.rating))
    return history


def _version_ratings(
    stored: StoredTournament, lines: Sequence[Scoreline], versions: Mapping[str, list[Standing]]
) -> Mapping[str, list[tuple[int, float]]]:
    """By bot: for each of its matches, today's rating of the version that played it."""
    rated = {(row.bot, row.version): row.rating for rows in versions.values() for row in rows}
    history = defaultdict(list)
    for line in lines:
        for entrant in map(stored.plan.entrant, line.table):
            if (rating := rated.get((entrant.name, entrant.version))) is not None:
                history[entrant.name].append((line.match + 1, rating))
    return history


def _thinned(points: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """Evenly. The last is always kept."""
    return points[:: -(len(points) // _RATING_POINTS + 1)][::-1]


def _scores(
    lines: Sequence[Scoreline], entrants: Container[int]
) -> Mapping[int, list[tuple[float, int, int]]]:
    """By entrant: score, match and board. A forfeited match is not the bot's own play."""
    scores = defaultdict(list)
    for line in lines:
        for board, row in enumerate(line.scores, 1):
            for entrant, forfeited, score in zip(line.table, line.forfeited, row, strict=True):
                if entrant in entrants and not forfeited:
                    scores[entrant].append((score, line.match + 1, board))
    return scores


def _extremes(
    scores: Sequence[tuple[float, int, int]],
) -> tuple[list[ScoredBoard], list[ScoredBoard]]:
    """The best boards and the worst. None is both."""
    best = heapq.nlargest(min(_EXTREMES, (len(scores) + 1) // 2), scores)
    worst = heapq.nsmallest(min(_EXTREMES, len(scores) // 2), scores)
    return (
        [ScoredBoard(BoardId(match, board), score) for score, match, board in best],
        [ScoredBoard(BoardId(match, board), score) for score, match, board in worst],
    )


def _listed(faults: Sequence[Fault], most: int) -> list[Fault]:
    chosen = set(_most_telling(faults)[:most])
    return [fault for fault in faults if fault in chosen]


def _most_telling(faults: Sequence[Fault]) -> list[Fault]:
    """The first of each kind, then the second of each, and so on. Forfeits count as kinds apart."""
    kinds = defaultdict(list)
    for fault in faults:
        kinds[fault.kind, fault.forfeit].append(fault)
    return [fault for tier in zip_longest(*kinds.values()) for fault in tier if fault]


def wanted_boards(profiles: Sequence[Profile]) -> list[BoardId]:
    """Every bot has a turn before any has another: best boards, worst, faults, and round again."""
    queues = [[scored.board for scored in profile.best] for profile in profiles]
    queues += [[scored.board for scored in profile.worst] for profile in profiles]
    queues += [
        list(dict.fromkeys(BoardId(it.match, it.board) for it in _most_telling(profile.faults)))
        for profile in profiles
    ]
    boards = (board for tier in zip_longest(*queues) for board in tier if board)
    return list(dict.fromkeys(boards))[:REPLAY_BOARDS]


def _replays(
    stored: StoredTournament, game: Game, profiles: Sequence[Profile], anonymous: bool
) -> dict[BoardId, BoardReplay]:
    replays, refusals = {}, []
    room, deadline = REPLAY_BYTES, time.monotonic() + REPLAY_SECONDS
    for board in wanted_boards(profiles):
        try:
            replay = board_replay(stored, board, anonymous, game)
        except ArenaError as error:
            refusals.append(error)
        else:
            room -= len(replay.packed)
            if room < 0:
                break
            replays[board] = replay
        if time.monotonic() > deadline:
            break
    if refusals:
        _log.warning("The report lacks replays. %s", refusals[0])
    return replays
