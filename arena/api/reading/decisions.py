"""The decisions of stored games: what each bot was sent, and what was played."""

from collections.abc import Collection, Iterator

from arena.api.reading.game_faults import Chooser, GameFaults
from arena.api.reading.replay_interface import Replay
from arena.api.reading.replays import load_game, open_replay
from arena.model.rows import Decision
from arena.model.steps import Asked
from arena.scheduling.plan import number_house_bots
from arena.store.tournament import StoredTournament

_BY_DEFAULT = {
    Chooser.BOT: False,
    Chooser.FAULT: True,
    Chooser.UNKNOWN: None,
}


def export_decisions(
    stored: StoredTournament, entrants: Collection[int] | None = None
) -> Iterator[Decision]:
    """The decisions of those entrants, or of all. Only one match is in memory at a time."""
    game = load_game(stored)
    for line in stored.each_scoreline():
        positions = {
            position
            for position, entrant in enumerate(number_house_bots(line.table))
            if entrants is None or entrant in entrants
        }
        for played in stored.games(line.match) if positions else ():
            seats = [seat for seat, at in enumerate(played.positions) if at in positions]
            for _, decision in decisions_of(open_replay(stored, game, line, played), seats):
                yield decision


def decisions_of(replay: Replay, seats: Collection[int]) -> Iterator[tuple[Asked, Decision]]:
    """The decisions of those seats in one game, in order: as it has them, and as users see them.

    Turns that came after a seat's forfeit are left out, since its bot was not asked.
    """
    line, played = replay.line, replay.played
    versions = [replay.stored.plan.entrant(line.table[at]).version for at in played.positions]
    faults = GameFaults(replay)
    for asked in replay.asked:
        if asked.seat not in seats or _is_after_forfeit(faults, asked):
            continue
        by_default: bool | None = asked.action is None
        if replay.has_default_actions:
            by_default = _BY_DEFAULT[faults.chooser(asked.step, asked.seat)]
        decision = Decision(
            match=line.match + 1,
            leg=played.leg + 1,
            board=played.board + 1,
            move=asked.number,
            bot=replay.names[asked.seat],
            version=versions[asked.seat],
            seat=asked.seat,
            view=asked.view,
            events=asked.events,
            legal=asked.legal,
            open=asked.open,
            action=asked.action,
            by_default=by_default,
            payoff=played.payoffs[asked.seat],
        )
        yield asked, decision


def _is_after_forfeit(faults: GameFaults, asked: Asked) -> bool:
    if asked.legal is None:  # A line bot has no turn after its fault, unless it was never there.
        return faults.absent[asked.seat] and asked.action is None
    return faults.chooser(asked.step, asked.seat) is Chooser.FORFEIT
