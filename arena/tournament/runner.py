"""Plays the matches that a scheduler gives, and stores each as it ends."""

import logging
import time
from collections.abc import Callable, Iterator

from arena.model.faults import gist
from arena.model.match import MatchResult
from arena.model.pause import Pause
from arena.model.rows import Progress
from arena.pools.pool import Failure, Job, Outcome, Pool, feed
from arena.scheduling.length import Length
from arena.scheduling.scheduler import Pairing, Scheduler
from arena.store.tournament import StoredTournament

_log = logging.getLogger(__name__)


class Runner:
    """The one writer of a tournament's results. It also tells the user how the run is going."""

    def __init__(
        self,
        stored: StoredTournament,
        scheduler: Scheduler,
        length: Length,
        show: Callable[[Progress], None],
        warn_of_forfeits: bool = True,
    ) -> None:
        self._warns_of_forfeits = warn_of_forfeits
        self._stored = stored
        self._scheduler = scheduler
        self._length = length
        self._show = show
        self._void_before = {match for match, _ in stored.voids()}
        self._done = stored.counts().done - len(self._void_before)
        self._playing: dict[int, tuple[Pairing, float]] = {}
        self._warned: set[str] = set()
        self._pace: tuple[float, int] | None = None
        self._seconds_playing = self._seconds_starting = 0.0

    def run(self, pool: Pool) -> None:
        deadline = self._length.deadline
        for match, outcome in feed(pool, self._jobs(), deadline, self._pulse, self._void_before):
            self._store(match, outcome)

    def _jobs(self) -> Iterator[Job | Pause]:
        while True:
            pairing = self._scheduler.next()
            if isinstance(pairing, Pause):
                yield pairing
            else:
                self._playing[pairing.match] = pairing, time.monotonic()
                yield pairing.match, self._stored.plan.spec(*pairing)

    def _store(self, match: int, outcome: Outcome) -> None:
        pairing, began = self._playing.pop(match)
        self._done += 1
        if isinstance(outcome, Failure):
            _log.warning("Match %d is void, and does not count: %s", match + 1, outcome.reason)
            self._stored.add_void(*pairing, outcome.reason)
            self._scheduler.ended(pairing, None)
            return
        self._seconds_playing += time.monotonic() - began
        self._seconds_starting += outcome.starting
        if self._warns_of_forfeits:
            self._warn_of_forfeits(pairing, outcome)
        self._stored.add_match(*pairing, outcome)
        self._scheduler.ended(pairing, outcome)

    def _warn_of_forfeits(self, pairing: Pairing, result: MatchResult) -> None:
        match, names = pairing.match + 1, self._stored.plan.names(pairing.table)
        for fault in result.faults:
            if fault.forfeit:
                name, reason = names[fault.position], gist(fault.kind, fault.detail)
                self._warn_once(
                    name,
                    f"{name} forfeited match {match} ({fault.kind}): {reason}\n"
                    "  For this and any later faults, see: arena faults",
                )
        if result.forfeited().count(False) < 2:
            self._warn_once("", f"Match {match} had fewer than two working bots.")

    def _warn_once(self, subject: str, text: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            _log.warning("%s", text)

    def _pulse(self, games_in_play: int) -> None:
        now, deadline, plan = time.time(), self._length.deadline, self._stored.plan
        matches, games_a_match = self._scheduler.planned(), plan.boards * plan.game.players
        games, planned = self._done * games_a_match + games_in_play, matches * games_a_match
        self._pace = began, games_then = self._pace or (now, games)
        left = None
        if games > games_then and not self._length.keeps_adding:
            left = (planned - games) * (now - began) / (games - games_then)
        if deadline is not None:
            left = max(0.0, deadline - now if left is None else min(left, deadline - now))
        starting = self._seconds_starting / (self._seconds_playing or 1)
        self._show(Progress(games, planned, self._done, matches, left, starting))
