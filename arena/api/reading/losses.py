"""A bot's worst losses, told move by move for its author. They name no other bot."""

import heapq
import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import indent
from typing import NamedTuple

from arena.api.reading.decisions import decisions_of
from arena.api.reading.fault_file import MOVE_SUFFIX
from arena.api.reading.game_result import is_placed_last
from arena.api.reading.move_file import move_file
from arena.api.reading.move_notes import OwnSeat, notes_of
from arena.api.reading.replay_interface import Replay
from arena.api.reading.replays import load_game, open_replay
from arena.errors import ArenaError
from arena.model.match import Played, Scoreline
from arena.model.rows import Decision
from arena.store.match_search import matches_before
from arena.store.tournament import StoredTournament
from arena.text import printable

MOST_LOSSES = 3
_MATCHES_SEARCHED = 50
"""How many of the bot's latest matches. Older ones are likelier to have lost their output."""
_LONGEST_VALUE = 2000
"""In characters. The .move file has the whole of a longer view."""


class Loss(NamedTuple):
    """One lost game, for a feedback folder."""

    summary: str
    """A line that names its file and the game."""
    files: dict[str, str]
    """Each file's text, by its name."""


def worst_losses(stored: StoredTournament, entrant: int) -> Iterator[Loss]:
    """The entrant's worst game on each of the boards where it trailed the best by most."""
    number = 0
    try:
        for line, played, seats in _worst_games(stored, entrant):
            replay = open_replay(stored, load_game(stored), line, played)
            if loss := _tell(replay, seats, name=f"loss-{number + 1}"):
                number += 1
                yield loss
    except ArenaError as error:
        name = stored.plan.name(entrant)
        logging.getLogger(__name__).warning("%s is shown no losses. %s", name, error)


def _worst_games(
    stored: StoredTournament, entrant: int
) -> Iterator[tuple[Scoreline, Played, list[int]]]:
    """Each game, with its match and the entrant's seats. Forfeits are left to the fault files."""
    latest = matches_before(stored, stored.entrants.match_span(entrant).stop, entrant)
    boards = []
    for line in islice(latest, _MATCHES_SEARCHED):
        position = line.table.index(entrant)
        if line.forfeited[position] or line.forfeited.count(False) == 1:  # Or won by forfeit.
            continue
        for board, scores in enumerate(line.scores):
            best = max(score for at, score in enumerate(scores) if not line.forfeited[at])
            boards.append((scores[position] - best, -line.match, board, line))
    for _, _, board, line in heapq.nsmallest(MOST_LOSSES, boards):
        position = line.table.index(entrant)
        lost = []
        for played in stored.games(line.match):
            seats = [seat for seat, at in enumerate(played.positions) if at == position]
            if played.board == board and not is_placed_last(line, played, seats[0]):
                behind = _best_payoff(line, played) - played.payoffs[seats[0]]
                if behind > 0:
                    lost.append((behind, played, seats))
        if lost:
            _, played, seats = max(lost, key=lambda game: game[0])
            yield line, played, seats


def _best_payoff(line: Scoreline, played: Played) -> float:
    """The winner's payoff. A seat that is last for a forfeit may have a higher one."""
    return max(
        payoff
        for seat, payoff in enumerate(played.payoffs)
        if not is_placed_last(line, played, seat)
    )


def _tell(replay: Replay, seats: Sequence[int], name: str) -> Loss | None:
    """The files of one loss, with a move file for each seat. None if no seat had a choice."""
    decisions = list(decisions_of(replay, seats))
    if not decisions:
        return None
    line, played = replay.line, replay.played
    has_partners = len(seats) > 1
    game = (
        f"match {line.match + 1}, leg {played.leg + 1}, board {played.board + 1},"
        f" in seat{'s' if has_partners else ''} {' and '.join(map(str, seats))}:"
        f" it got {played.payoffs[seats[0]]:+g}, and the best seat {_best_payoff(line, played):+g}."
    )
    heading = [f"A loss in {game}"]
    files = {}
    notes = defaultdict(list)
    for seat in seats:
        moves = [decision.move for _, decision in decisions if decision.seat == seat]
        if not moves:
            continue
        file = (f"{name}-seat-{seat}" if has_partners else name) + MOVE_SUFFIX
        files[file] = move_file(replay, seat, earlier_games=False).text()
        which = f"seat {seat}'s moves" if has_partners else "these moves"
        command = f"arena debug {file} YOUR_BOT --move {moves[0]}"
        heading.append(f"Stop your bot at any of {which}, in this folder: {command}")
        for note in notes_of(OwnSeat(replay.stored, line, played, seat)):
            notes[seat, note.after].append(f"  {note.title}:\n{indent(note.text, '    ')}")
    parts = ["\n".join(heading)]
    parts += [
        "\n".join([*_lines(decision, has_partners), *notes[asked.seat, asked.step.move]])
        for asked, decision in decisions
    ]
    text = printable("\n\n".join(parts)) + "\n"
    return Loss(f"{name}.txt: {game}", {f"{name}.txt": text, **files})


def _lines(decision: Decision, with_seat: bool) -> Iterator[str]:
    """The lines that tell of one decision."""
    seat = f", seat {decision.seat}" if with_seat else ""
    action = decision.action
    if decision.legal is None and action is not None:  # A line bot's lines.
        action = " / ".join(action)
    default = " (the default, after a fault)" if decision.by_default else ""
    yield f"Move {decision.move}{seat}: {_show(action)}{default}"
    if decision.legal is None:  # It is a line bot.
        yield f"  Input:\n{indent(_clip(decision.view).rstrip(), '    ')}"
        return
    if decision.events:
        yield f"  Events: {_show(decision.events)}"
    yield f"  View: {_show(decision.view)}"
    yield f"  {'Examples' if decision.open else 'Legal'}: {_show(decision.legal)}"


def _show(value: object) -> str:
    return _clip(json.dumps(value, ensure_ascii=False))


def _clip(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
