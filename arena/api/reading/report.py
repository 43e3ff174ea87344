"""Chooses what goes into the HTML report: each bot's boards and faults, and the replays."""

import heapq
import logging
import time
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from arena.api.reading import published, ranking
from arena.api.reading.boards import board_replay, frame_page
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
"""How many best boards, and how many worst, a bot's page lists."""
_FAULTS_A_BOT = 50
_FAULTS_IN_ALL = 5_000

_log = logging.getLogger(__name__)


class _Score(NamedTuple):
    """One bot's score on one board. These sort by score."""

    score: float
    match: int
    board: int


def write_report(
    status: Status, stored: StoredTournament, out: Path, rank_by: RankBy, anonymous: bool
) -> Path:
    """Write the report into the folder `out`, and return its index.html."""
    out = out.expanduser()
    folder.check(out)
    if kind_of(stored).is_rated:
        files = pages.render(gather(status, stored, rank_by, anonymous))
    else:
        files = pages.render_gauntlet(_gather_gauntlet(status, stored, anonymous))
    return folder.write(out, files)


def _gather_gauntlet(status: Status, stored: StoredTournament, anonymous: bool) -> GauntletReport:
    result = ranking.gauntlet_result(Verdicts.to_show(stored))
    return GauntletReport(
        overview=published.overview(status, stored, anonymous),
        result=public_gauntlet(result, Redactor(stored.database, anonymous)),
    )


def gather(
    status: Status, stored: StoredTournament, rank_by: RankBy = "rating", anonymous: bool = False
) -> Report:
    """All that the report of a round robin or a rolling tournament shows.

    Every row is read from `stored`, so they agree even while a run adds to the league.
    """
    leaderboard = ranking.leaderboard(stored, rank_by, all_versions=False, with_authors=False)
    try:
        game = load_game(stored)
    except ArenaError as error:
        _log.warning("The report has no replays, and none of the game's figures. %s", error)
        game = None
    profiles = _profiles(stored, game, leaderboard, anonymous)
    replays = _replays(stored, game, profiles, anonymous) if game else {}
    return Report(
        overview=published.overview(status, stored, anonymous),
        leaderboard=leaderboard,
        profiles=profiles,
        meetings=kind_of(stored).meetings(stored),
        replays=replays,
        frame_page=frame_page(game) if replays else None,
    )


def _profiles(
    stored: StoredTournament, game: Game | None, leaderboard: Leaderboard, anonymous: bool
) -> list[Profile]:
    """What each bot's page shows, in the leaderboard's order."""
    scorelines = stored.scorelines()
    entrants = {stored.plan.name(number): number for number in stored.entrants.current()}
    page_numbers = _page_numbers(stored, anonymous)
    scores = _scores(scorelines, set(entrants.values()))
    versions: dict[str, list[Standing]] = defaultdict(list)
    if kind_of(stored).follows_league:
        rows = ranking.leaderboard(stored, "rating", all_versions=True, with_authors=False).rows
        for row in sorted(rows, key=lambda row: row.version):
            versions[row.bot].append(row)
        rating_lines = published.rating_lines_as_of_today(stored, scorelines, rows)
    else:
        rating_lines = published.rating_lines_as_played(stored)
    ranked = [entrants[standing.bot] for standing in leaderboard.rows]
    figures = published.bot_figures(stored, game, ranked, anonymous)
    profiles = []
    for standing in leaderboard.rows:
        entrant = entrants[standing.bot]
        times = stored.entrants.habits(entrant).move_times
        best, worst = _best_and_worst(scores[entrant])
        most_faults = min(_FAULTS_A_BOT, _FAULTS_IN_ALL // len(leaderboard.rows))
        profiles.append(
            Profile(
                number=page_numbers[standing.bot],
                standing=standing,
                stats=figures[entrant].stats,
                move_times={seconds_of(bucket): moves for bucket, moves in times.items()},
                ratings=rating_lines.get(standing.bot, []),
                best=best,
                worst=worst,
                faults=_faults_to_list(figures[entrant].faults, most_faults),
                versions=versions[standing.bot],
            )
        )
    return profiles


def _page_numbers(stored: StoredTournament, anonymous: bool) -> dict[str, int]:
    """The number of each bot's page, in order of entry.

    An anonymous report numbers them by alias, since the order of entry may be a class list's.
    """
    plan = stored.plan
    names = list(dict.fromkeys(plan.name(entrant) for entrant in range(len(plan.entrants))))
    if anonymous:
        names.sort()
    return {name: number for number, name in enumerate(names, 1)}


def _scores(
    scorelines: Sequence[Scoreline], entrants: Container[int]
) -> Mapping[int, list[_Score]]:
    """Each entrant's scores. A match that it forfeited is left out, as not its own play."""
    scores = defaultdict(list)
    for line in scorelines:
        for board, row in enumerate(line.scores, 1):
            for entrant, forfeited, score in zip(line.table, line.forfeited, row, strict=True):
                if entrant in entrants and not forfeited:
                    scores[entrant].append(_Score(score, line.match + 1, board))
    return scores


def _best_and_worst(scores: Sequence[_Score]) -> tuple[list[ScoredBoard], list[ScoredBoard]]:
    """A bot's best boards and its worst. No board is in both lists."""
    best = heapq.nlargest(min(_EXTREMES, (len(scores) + 1) // 2), scores)
    worst = heapq.nsmallest(min(_EXTREMES, len(scores) // 2), scores)
    return (
        [ScoredBoard(BoardId(match, board), score) for score, match, board in best],
        [ScoredBoard(BoardId(match, board), score) for score, match, board in worst],
    )


def _faults_to_list(faults: Sequence[Fault], most: int) -> list[Fault]:
    """No more than `most` of the faults, chosen for variety and left in order of play."""
    chosen = set(_most_varied_first(faults)[:most])
    return [fault for fault in faults if fault in chosen]


def _most_varied_first(faults: Sequence[Fault]) -> list[Fault]:
    """The first fault of each kind, then the second of each, and so on.

    A fault that forfeits counts as another kind than the same fault as a strike.
    """
    by_kind = defaultdict(list)
    for fault in faults:
        by_kind[fault.kind, fault.forfeit].append(fault)
    return [fault for turn in zip_longest(*by_kind.values()) for fault in turn if fault]


def wanted_boards(profiles: Sequence[Profile]) -> list[BoardId]:
    """The boards to replay, the most wanted first.

    Every bot's best board comes first, then every bot's worst, then a board with a fault of each.
    Then come their second best, and so on.
    """
    queues = [[scored.board for scored in profile.best] for profile in profiles]
    queues += [[scored.board for scored in profile.worst] for profile in profiles]
    queues += [_boards_with_faults(profile) for profile in profiles]
    boards = (board for turn in zip_longest(*queues) for board in turn if board)
    return list(dict.fromkeys(boards))[:REPLAY_BOARDS]


def _boards_with_faults(profile: Profile) -> list[BoardId]:
    faults = _most_varied_first(profile.faults)
    return list(dict.fromkeys(BoardId(fault.match, fault.board) for fault in faults))


def _replays(
    stored: StoredTournament, game: Game, profiles: Sequence[Profile], anonymous: bool
) -> dict[BoardId, BoardReplay]:
    """Replay the wanted boards, until the report's bound on size or on time is reached."""
    replays = {}
    errors = []
    bytes_left = REPLAY_BYTES
    deadline = time.monotonic() + REPLAY_SECONDS
    for board in wanted_boards(profiles):
        try:
            replay = board_replay(stored, board, anonymous, game)
        except ArenaError as error:
            errors.append(error)
        else:
            bytes_left -= len(replay.packed)
            if bytes_left < 0:
                break
            replays[board] = replay
        if time.monotonic() > deadline:
            break
    if errors:
        _log.warning("The report lacks replays. %s", errors[0])
    return replays
