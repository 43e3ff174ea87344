"""Says who has won a tournament, if its figures allow anyone to say so."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.model.rows import Standing, Status


@dataclass(frozen=True)
class Lead:
    """Who is first in a tournament that has a fixed field, and how surely."""

    first: Standing
    challengers: Sequence[Standing]
    """The other bots that could still be the best. Empty if the lead is settled."""
    has_won: bool
    """Whether the lead is settled, and the tournament has finished."""


def lead_of(status: Status, rows: Sequence[Standing]) -> Lead | None:
    """The lead of a leaderboard. None while fewer than two bots are ranked, or none has played."""
    if len(rows) < 2 or not rows[0].matches:
        return None
    first, *others = rows
    # A bot that has forfeited every match has no interval, and may leave the leader without one.
    others_that_play = [row for row in others if not row.matches or row.forfeits < row.matches]
    is_walkover = not others_that_play and first.forfeits < first.matches
    if is_walkover or (first.rank_high == 1 and not status.repeats):
        return Lead(first, challengers=(), has_won=status.state == "finished")
    could_be_first = [row for row in others_that_play if row.rank_low in (1, None)]
    return Lead(first, challengers=could_be_first or others[:1], has_won=False)
