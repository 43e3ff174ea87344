"""Follows the tokens that a run uses, says what to expect, and keeps the last from being wasted."""

import logging
import time
from dataclasses import dataclass
from math import isfinite

from arena.gateway.ledger import LeagueLedger
from arena.gateway.news import CallEnded
from arena.pools.pool import News, has_ended
from arena.scheduling.length import Length
from arena.text import count

_log = logging.getLogger(__name__)
_HOUR = 3600


@dataclass
class _Table:
    """What a match in play has used so far."""

    tokens: int = 0
    tokens_of_its_game: int = 0
    """The part of `tokens` that has been used since its last game ended."""


class Spending:
    """One run's use of tokens."""

    def __init__(self, ledger: LeagueLedger, games_per_match: int) -> None:
        self.tokens = 0
        """What its bots have been charged, void and unfinished matches included."""
        self._ledger = ledger
        self._games_per_match = games_per_match
        self._began = time.time()
        self._tables: dict[int, _Table] = {}
        self._games = 0
        self._tokens_of_games = 0
        """The tokens of those games, which have ended."""
        self._has_announced = False

    def hear(self, key: int, news: News) -> None:
        table = self._tables.setdefault(key, _Table())
        if isinstance(news, CallEnded):
            self.tokens += news.tokens
            table.tokens += news.tokens
            table.tokens_of_its_game += news.tokens
        elif isinstance(news, int):
            self._games += 1
            self._tokens_of_games += table.tokens_of_its_game
            table.tokens_of_its_game = 0
        elif has_ended(news):
            del self._tables[key]

    def allows_another(self, matches_in_play: int) -> bool:
        """Whether the tokens left should finish these matches and one more.

        A match that is cut off at `tokens_in_all` has been paid for, and counts for nothing. So the
        last tokens go to one match at a time.
        """
        used_in_play = sum(table.tokens for table in self._tables.values())
        needed = (matches_in_play + 1) * self._tokens_per_match() - used_in_play
        return needed <= 0 or needed <= self._tokens_left()

    def announce(self, matches_planned: int, length: Length) -> None:
        """Say once what the run should use. `matches_planned` is how many it has in all so far."""
        if self._has_announced or not self._tokens_of_games:
            return
        self._has_announced = True
        now = time.time()
        per_second = self.tokens / (now - self._began)
        expected = None
        if not length.keeps_adding:
            expected = matches_planned * self._tokens_per_match()
            what = f"{_about(expected)} for the {count(matches_planned, 'match')} planned"
        elif length.deadline is not None and isfinite(length.deadline):
            expected = per_second * (length.deadline - self._began)
            what = f"{_about(expected)} if it plays until its time is up"
        else:
            what = f"{_about(per_second * _HOUR)} an hour"
        left = self._tokens_left()
        _log.info(
            "A match uses %s tokens, so this run should use %s. The league has %s left.",
            _about(self._tokens_per_match()),
            what,
            f"{left:,}",
        )
        if expected is not None and expected - self.tokens > left:
            _log.warning("That is more than tokens_in_all leaves, so the run may stop early.")

    def _tokens_per_match(self) -> float:
        """An estimate from the games that have ended. 0 before the first."""
        return self._games_per_match * self._tokens_of_games / max(1, self._games)

    def _tokens_left(self) -> int:
        return max(0, self._ledger.tokens_in_all - self._ledger.used())


def _about(tokens: float) -> str:
    """The number to two figures, such as "about 12,000"."""
    return f"about {float(f'{tokens:.2g}'):,.0f}"
