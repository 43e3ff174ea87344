"""Works out how one version has done against each other bot, from its latest matches."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from arena.model.entrants import HOUSE
from arena.model.rows import Meeting, Standing
from arena.store.match_search import latest_arrays
from arena.store.tournament import StoredTournament

MOST_MATCHES = 500
"""So that the page is as quick for a version that has played all season."""


@dataclass(frozen=True)
class Rivals:
    meetings: dict[str, Meeting]
    """By the opponent's name. All of an opponent's versions count as one."""
    matches: int
    """How many matches they are from."""

    def among(self, rows: Sequence[Standing]) -> list[tuple[Standing, Meeting]]:
        """Each of the leaderboard's rows whose bot it has met, with that meeting."""
        return [(row, self.meetings[row.bot]) for row in rows if row.bot in self.meetings]


def rivals_of(stored: StoredTournament, entrant: int) -> Rivals:
    from arena.ratings.payoff.versus import versus  # NumPy is slow to import.

    arrays = latest_arrays(stored, entrant, MOST_MATCHES)
    seated = {number for number in arrays.tables.flatten().tolist() if number != HOUSE}
    names = {number: stored.plan.name(number) for number in seated}
    one_for_each_bot = {name: number for number, name in names.items()}
    merged = {number: one_for_each_bot[name] for number, name in names.items()}
    meetings = {}
    for record in versus(arrays.renumber(merged)):
        if record.bot == entrant:
            opponent = names[record.opponent]
            figures: dict[str, Any] = asdict(record) | {"bot": names[entrant], "opponent": opponent}
            meetings[opponent] = Meeting(**figures)
    return Rivals(meetings, matches=len(arrays.tables))
