"""Gathers what the HTML report may publish of a tournament, and picks its replays."""

import heapq
import logging
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from arena.api.entrant import stats_row
from arena.api.replays import Replay, load_game
from arena.api.results import Results
from arena.errors import ArenaError
from arena.games import Game
from arena.model.move_times import seconds_of
from arena.model.rows import Fault, Standing
from arena.ratings.skill import HOUSE
from arena.reports.html import folder, pages, viewers
from arena.reports.html.content import BoardId, Profile, PublicFault, Report, Rotation, ScoredBoard
from arena.store.tournament import StoredTournament
from arena.text import printable

REPLAY_BOARDS = 400
REPLAY_BYTES = 8_000_000
REPLAY_SECONDS = 12.0
"""A replay is made by playing the game again, and nothing else bounds how slow a game is."""

_EXTREMES = 3
_FAULTS_A_BOT = 50
_FAULT_ROWS = 5_000
_RATING_POINTS = 120
_FOLDERS = re.compile(r"(?<![^\s=,('\"])(?:~|\.{0,2})/[^,()]*/")

_log = logging.getLogger(__name__)


def write_report(
    results: Results, stored: StoredTournament, out: Path, rank_by: str | None
) -> Path:
    """Returns the report's index.html."""
    out = out.expanduser()
    folder.check(out)
    return folder.write(out, pages.render(gather(results, stored, rank_by)))


def gather(results: Results, stored: StoredTournament, rank_by: str | None = None) -> Report:
    it, spec = stored.tournament, stored.tournament.game
    status, standings, meetings = results.status(), results.leaderboard(rank_by), results.versus()
    try:
        game = load_game(stored)
    except ArenaError as error:
        _log.warning("The report has no replays, and none of the game's figures. %s", error)
        game = None
    # A game from a file is not the built-in one, whatever it is called.
    viewer = viewers.viewer_for(spec.name) if spec.source is None else viewers.TEXT
    with stored.database.transaction(write=False):
        faults = [_public(fault) for fault, _ in stored.faults.read(it)]
        profiles = _profiles(stored, game, standings, faults)
    return Report(
        status=replace(status, game=_without_folders(status.game)),
        rules={name: _without_folders(str(value)) for name, value in spec.rules.items()},
        boards=it.boards,
        limits=it.limits,
        profiles=profiles,
        meetings=meetings,
        viewer=viewer,
        replays=_replays(stored, game, viewer, profiles, faults) if game else {},
    )


def _without_folders(text: str) -> str:
    """A game's name or rules may hold paths of the organiser's machine."""
    return printable(_FOLDERS.sub("", text))


def _public(it: Fault) -> PublicFault:
    return PublicFault(
        id=it.id,
        bot=it.bot,
        kind=it.kind,
        board=BoardId(it.match, it.board),
        leg=it.leg,
        place=printable(it.place)[:60],
        forfeit=it.forfeit,
        wall_ms=it.wall_ms,
        cpu_ms=it.cpu_ms,
        wait_ms=it.wait_ms,
    )


def _profiles(
    stored: StoredTournament,
    game: Game | None,
    standings: Sequence[Standing],
    faults: Sequence[PublicFault],
) -> list[Profile]:
    entrants = {entrant.name: n for n, entrant in enumerate(stored.tournament.entrants)}
    ratings, scores = _ratings(stored), _scores(stored)
    faults_of = defaultdict(list)
    for fault in faults:
        faults_of[fault.bot].append(fault)
    profiles = []
    for standing in standings:
        entrant, own_faults = entrants[standing.bot], faults_of[standing.bot]
        times = stored.entrants.habits(entrant).move_times
        best, worst = _extremes(scores[entrant])
        profiles.append(
            Profile(
                number=entrant + 1,
                standing=standing,
                stats=stats_row(stored, game, entrant),
                move_times={seconds_of(bucket): moves for bucket, moves in times.items()},
                ratings=ratings.get(entrant, []),
                best=best,
                worst=worst,
                faults=_listed(own_faults, min(_FAULTS_A_BOT, _FAULT_ROWS // len(standings))),
            )
        )
    return profiles


def _ratings(stored: StoredTournament) -> dict[int, list[tuple[int, float]]]:
    """By entrant, thinned evenly. The latest rating is always kept."""
    history = defaultdict(list)
    for match, entrant, skill in stored.skills.history():
        history[entrant].append((match + 1, skill.rating))
    return {
        entrant: points[:: -(len(points) // _RATING_POINTS + 1)][::-1]
        for entrant, points in history.items()
    }


def _scores(stored: StoredTournament) -> Mapping[int, list[tuple[float, int, int]]]:
    """By entrant: score, match and board. A forfeited match is not the bot's own play."""
    scores = defaultdict(list)
    for line in stored.scorelines():
        for board, row in enumerate(line.scores, 1):
            for entrant, forfeited, score in zip(line.table, line.forfeited, row, strict=True):
                if not forfeited:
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


def _listed(faults: Sequence[PublicFault], most: int) -> list[PublicFault]:
    chosen = set(_most_telling(faults)[:most])
    return [fault for fault in faults if fault in chosen]


def _most_telling(faults: Sequence[PublicFault]) -> list[PublicFault]:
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
        list(dict.fromkeys(fault.board for fault in _most_telling(profile.faults)))
        for profile in profiles
    ]
    boards = (board for tier in zip_longest(*queues) for board in tier if board)
    return list(dict.fromkeys(boards))[:REPLAY_BOARDS]


def _replays(
    stored: StoredTournament,
    game: Game,
    viewer: str,
    profiles: Sequence[Profile],
    faults: Sequence[PublicFault],
) -> dict[BoardId, str]:
    faults_in = defaultdict(list)
    for fault in faults:
        faults_in[fault.board.match].append(fault)
    replays = {}
    room, deadline = REPLAY_BYTES, time.monotonic() + REPLAY_SECONDS
    for board in wanted_boards(profiles):
        try:
            packed = viewers.pack(_rotations(stored, game, viewer, board, faults_in[board.match]))
        except ArenaError as error:
            _log.warning("The report lacks replays. %s", error)
            break
        room -= len(packed)
        if room < 0:
            break
        replays[board] = packed
        if time.monotonic() > deadline:
            break
    return replays


def _rotations(
    stored: StoredTournament, game: Game, viewer: str, board: BoardId, faults: Sequence[PublicFault]
) -> list[Rotation]:
    """`faults` are those of the board's match."""
    [line] = stored.scorelines(board.match - 1, 1)
    names = stored.tournament.names(line.table)
    rotations = []
    for played in stored.games(line.match):
        if played.board + 1 != board.board:
            continue
        replay, now = Replay(stored, game, line, played), (played.leg + 1, board)
        gone = {fault.bot for fault in faults if fault.forfeit and (fault.leg, fault.board) < now}
        entrants = [line.table[position] for position in played.positions]
        rotations.append(
            Rotation(
                bots=[names[position] for position in played.positions],
                numbers=[None if entrant == HOUSE else entrant + 1 for entrant in entrants],
                payoffs=played.payoffs,
                absent=[names[position] in gone for position in played.positions],
                faults=[fault for fault in faults if (fault.leg, fault.board) == now],
                game=replay.text() if viewer == viewers.TEXT else replay.row().record,
            )
        )
    return rotations
