"""Reads finished matches for the site: one of them, or a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from arena.errors import InputError
from arena.model.match import Scoreline
from arena.store.match_search import matches_before
from arena.store.tournament import StoredTournament

MATCHES_A_PAGE = 20


@dataclass(frozen=True)
class BotInMatch:
    """How one bot did in one match."""

    bot: str
    version: int
    board_scores: Sequence[float]
    """Its payoff per unit on each board."""
    forfeited: bool
    disqualified: bool

    @property
    def mean_score(self) -> float:
        return fmean(self.board_scores)


@dataclass(frozen=True)
class FinishedMatch:
    number: int
    """Counts from 1."""
    boards: int
    bots: Sequence[BotInMatch]
    """Best first. Those that forfeited come after the others, and the disqualified last."""


@dataclass(frozen=True)
class MatchPage:
    matches: Sequence[FinishedMatch]
    """Newest first."""
    has_earlier: bool
    """Whether there is another page, of earlier matches."""


def page_of_matches(stored: StoredTournament, before: int, entrant: int | None = None) -> MatchPage:
    """The newest matches whose numbers are below `before`: everybody's, or one entrant's."""
    newest_first = matches_before(stored, before - 1, entrant)
    disqualified = stored.entrants.disqualified()
    lines = islice(newest_first, MATCHES_A_PAGE)
    matches = [_finished_match(stored, line, disqualified) for line in lines]
    return MatchPage(matches, has_earlier=next(newest_first, None) is not None)


def find_match(stored: StoredTournament, number: int) -> FinishedMatch:
    """The match of that number. Raises InputError if it is void, or has not been played."""
    lines = stored.scorelines(number - 1, 1)
    if not lines or lines[0].match != number - 1 or not lines[0].scores:
        raise InputError(f"Match {number} has not been played to its end.")
    return _finished_match(stored, lines[0], stored.entrants.disqualified())


def _finished_match(
    stored: StoredTournament, line: Scoreline, disqualified: set[int]
) -> FinishedMatch:
    names = stored.plan.names(line.table)
    bots = [
        BotInMatch(
            bot=names[position],
            version=stored.plan.entrant(entrant).version,
            board_scores=[board[position] for board in line.scores],
            forfeited=line.forfeited[position],
            disqualified=entrant in disqualified,
        )
        for position, entrant in enumerate(line.table)
    ]
    bots.sort(key=lambda bot: (bot.disqualified, bot.forfeited, -bot.mean_score))
    return FinishedMatch(number=line.match + 1, boards=len(line.scores), bots=bots)
