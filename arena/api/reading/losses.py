"""A bot's worst losses, told move by move for its author. They name no other bot."""

import heapq
import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from textwrap import indent
from typing import NamedTuple

from arena.api.reading.decisions import decisions_of
from arena.api.reading.fault_file import MOVE_SUFFIX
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
        for line, played, seat in _worst_games(stored, entrant):
            replay = open_replay(stored, load_game(stored), line, played)
            if loss := _tell(replay, seat, name=f"loss-{number + 1}"):
                number += 1
                yield loss
    except ArenaError as error:
        name = stored.plan.name(entrant)
        logging.getLogger(__name__).warning("%s is shown no losses. %s", name, error)


def _worst_games(stored: StoredTournament, entrant: int) -> Iterator[tuple[Scoreline, Played, int]]:
    """Each game, with its match and the entrant's seat. Forfeits are left to the fault files."""
    latest = matches_before(stored, stored.entrants.match_span(entrant).stop, entrant)
    boards = []
    for line in islice(latest, _MATCHES_SEARCHED):
        position = line.table.index(entrant)
        for board, scores in enumerate(line.scores):
            if not line.forfeited[position]:
                boards.append((scores[position] - max(scores), -line.match, board, line))
    for _, _, board, line in heapq.nsmallest(MOST_LOSSES, boards):
        lost = []
        for played in stored.games(line.match):
            seat = played.positions.index(line.table.index(entrant))
            behind = max(played.payoffs) - played.payoffs[seat]
            if played.board == board and behind > 0 and seat not in played.forfeited:
                lost.append((behind, played, seat))
        if lost:
            _, played, seat = max(lost, key=lambda game: game[0])
            yield line, played, seat


def _tell(replay: Replay, seat: int, name: str) -> Loss | None:
    """The files of one loss. None if the seat had no choice to make."""
    decisions = list(decisions_of(replay, [seat]))
    if not decisions:
        return None
    line, played = replay.line, replay.played
    game = (
        f"match {line.match + 1}, leg {played.leg + 1}, board {played.board + 1}, in seat {seat}:"
        f" it got {played.payoffs[seat]:+g}, and the best seat {max(played.payoffs):+g}."
    )
    notes = defaultdict(list)
    for note in notes_of(OwnSeat(replay.stored, line, played, seat)):
        notes[note.after].append(f"  {note.title}:\n{indent(note.text, '    ')}")
    _, first = decisions[0]
    command = f"arena debug {name}{MOVE_SUFFIX} YOUR_BOT --move {first.move}"
    parts = [f"A loss in {game}\nStop your bot at any of these moves, in this folder: {command}"]
    parts += [
        "\n".join([*_lines(decision), *notes[asked.step.move]]) for asked, decision in decisions
    ]
    files = {
        f"{name}.txt": printable("\n\n".join(parts)) + "\n",
        name + MOVE_SUFFIX: move_file(replay, seat, earlier_games=False).text(),
    }
    return Loss(f"{name}.txt: {game}", files)


def _lines(decision: Decision) -> Iterator[str]:
    """The lines that tell of one decision."""
    default = " (the default, after a fault)" if decision.by_default else ""
    yield f"Move {decision.move}: {_show(decision.action)}{default}"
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
