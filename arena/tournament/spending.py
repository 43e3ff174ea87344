"""Follows the tokens that a run uses, says what to expect, and keeps the last from being wasted."""

import logging
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from math import ceil, isfinite
from statistics import median
from typing import NamedTuple

from arena.gateway.ledger import LeagueLedger
from arena.gateway.news import CallEnded
from arena.pools.pool import Failure, News, has_ended
from arena.scheduling.length import Length
from arena.text import count

_log = logging.getLogger(__name__)
_HOUR = 3600
_MEDIANS_UNTIL_DRAWN_OUT = 3
"""A match is drawn out once it has waited for models this many times as long as the median one."""
_RECENT_MATCHES = 100
"""How many finished matches that median is taken from."""


class Holdup(NamedTuple):
    """How long the bot at one position has waited for models, in a match that is in play."""

    position: int
    seconds: float


@dataclass
class _Table:
    """What a match in play has used so far."""

    tokens: int = 0
    own_seconds_by_position: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    """For each bot, the sum of the `own_seconds` of its calls: see CallEnded."""
    expected: float | None = None
    """What the whole match will use, at the rate of its games so far. None before the first."""

    def own_seconds(self) -> float:
        return sum(self.own_seconds_by_position.values())

    def holdups(self) -> list[Holdup]:
        return [Holdup(*item) for item in self.own_seconds_by_position.items()]


class Spending:
    """One run's use of tokens, and of time in calls."""

    def __init__(self, ledger: LeagueLedger, games_per_match: int) -> None:
        self.tokens = 0
        """What its bots have been charged, void and unfinished matches included."""
        self._ledger = ledger
        self._games_per_match = games_per_match
        self._call_seconds = 0.0
        self._tables: dict[int, _Table] = {}
        self._matches = 0
        self._tokens_of_matches = 0
        """The tokens of those matches, which have been played to the end."""
        self._own_seconds_of_matches: deque[float] = deque(maxlen=_RECENT_MATCHES)
        """For each recent match that was played to the end, how long it waited for models."""
        self._has_announced = False

    def hear(self, key: int, news: News) -> None:
        table = self._tables.setdefault(key, _Table())
        if isinstance(news, CallEnded):
            self.tokens += news.tokens
            table.tokens += news.tokens
            self._call_seconds += news.seconds
            table.own_seconds_by_position[news.position] += news.own_seconds
        elif isinstance(news, int):
            table.expected = table.tokens * self._games_per_match / news
        elif has_ended(news):
            del self._tables[key]
            if not isinstance(news, Failure):
                self._matches += 1
                self._tokens_of_matches += table.tokens
                self._own_seconds_of_matches.append(table.own_seconds())

    def allows_another(self, matches_in_play: int) -> bool:
        """Whether the tokens left should finish these matches and one more.

        A match that is cut off at `tokens_in_all` has been paid for, and counts for nothing. So the
        last tokens go to one match at a time.
        """
        used_in_play = sum(table.tokens for table in self._tables.values())
        needed = (matches_in_play + 1) * self._tokens_per_match() - used_in_play
        return needed <= 0 or needed <= self._tokens_left()

    def drawn_out(self) -> dict[int, Holdup]:
        """The matches in play that have waited for models far longer than finished ones, by key.

        Each has the bot that has waited most. Time that is lost to the provider's failures does not
        count, so an outage draws no match out.
        """
        if not self._own_seconds_of_matches:
            return {}
        longest_usual = _MEDIANS_UNTIL_DRAWN_OUT * median(self._own_seconds_of_matches)
        return {
            key: max(table.holdups(), key=lambda holdup: holdup.seconds)
            for key, table in self._tables.items()
            if table.own_seconds() > longest_usual
        }

    def most_drawn_out_tables(self) -> int:
        """How many tables one bot may keep waiting before a ladder gives it no more.

        While tables wait for models, a pool opens up to `calls_at_once` more. A bot may have half.
        """
        return ceil(self._ledger.calls_at_once / 2)

    def announce(self, matches_planned: int, length: Length) -> None:
        """Say once what the run should use. `matches_planned` is how many it has in all so far."""
        if self._has_announced or not self._tokens_of_matches:
            return
        self._has_announced = True
        # The rate so far would be too low, since the tables are started one by one.
        most_a_second = self._ledger.calls_at_once * self.tokens / self._call_seconds
        expected = None
        if not length.keeps_adding:
            expected = matches_planned * self._tokens_per_match()
            what = f"{_about(expected)} for the {count(matches_planned, 'match')} planned"
        elif length.deadline is not None and isfinite(length.deadline):
            expected = self.tokens + most_a_second * max(0.0, length.deadline - time.time())
            what = f"up to {_about(expected)} if it plays until its time is up"
        else:
            what = f"up to {_about(most_a_second * _HOUR)} an hour"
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
        """An estimate, or 0. Matches in play count too, since those with few calls end first."""
        in_play = [table.expected for table in self._tables.values() if table.expected is not None]
        return (self._tokens_of_matches + sum(in_play)) / max(1, self._matches + len(in_play))

    def _tokens_left(self) -> int:
        return max(0, self._ledger.tokens_in_all - self._ledger.used())


def _about(tokens: float) -> str:
    """The number to two figures, such as "about 12,000"."""
    return f"about {float(f'{tokens:.2g}'):,.0f}"
