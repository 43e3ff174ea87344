"""Plays the matches that a scheduler gives, and stores each as it ends."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator

from arena.errors import OutOfTokensError
from arena.gateway.ledger import LeagueLedger
from arena.model.faults import gist
from arena.model.match import MatchResult
from arena.model.pause import Pause
from arena.model.rows import Progress
from arena.pools.pool import Failure, Job, Pool, ResultOrFailure, feed
from arena.scheduling.length import Length
from arena.scheduling.scheduler import Pairing, Scheduler
from arena.store.tournament import StoredTournament
from arena.tournament.spending import Holdup, Spending

_log = logging.getLogger(__name__)
_NO_BOT = ""
"""The subject of a warning that is about no bot. No bot can have this name."""
_HOLDUP_WORTH_A_WARNING = 60.0
"""A bot that has kept a drawn-out match waiting for this many seconds is named in a warning."""


class Runner:
    """The one writer of a tournament's results. It also tells the user how the run is going."""

    def __init__(
        self,
        stored: StoredTournament,
        scheduler: Scheduler,
        length: Length,
        show: Callable[[Progress], None],
        warn_of_forfeits: bool = True,
        ledger: LeagueLedger | None = None,
        finish_drawn_out_matches: bool = True,
    ) -> None:
        """`ledger` is the league's count of tokens, if it has a gateway.

        With `finish_drawn_out_matches`, a match that a bot has drawn out with calls to models is
        played to its end although time is up.
        """
        self._finishes_drawn_out_matches = finish_drawn_out_matches
        self._warns_of_forfeits = warn_of_forfeits
        self._stored = stored
        self._scheduler = scheduler
        self._length = length
        self._show = show
        self._void_before = {match for match, _ in stored.voids()}
        """Matches that an earlier run left void. They are played again, so they are not done."""
        self._done = stored.counts().done - len(self._void_before)
        self._done_before = self._done
        self._games_per_match = stored.plan.boards * stored.plan.table_size
        self._spending = Spending(ledger, self._games_per_match) if ledger else None
        self._playing: dict[int, tuple[Pairing, float]] = {}
        """By match: its pairing, and when it was handed to the pool."""
        self._warned: set[str] = set()
        self._first_report: tuple[float, int] | None = None
        """The time and the games done at the first report of progress. The pace counts from it."""
        self._seconds_playing = 0.0
        self._seconds_starting = 0.0

    def run(self, pool: Pool) -> None:
        """Play until the scheduler has no more matches, or the time or the tokens run out."""
        outcomes = feed(
            pool,
            self._jobs(),
            deadline=self._length.deadline,
            report_progress=self._report_progress,
            void_before=self._void_before,
            budget=self._spending,
            must_finish=self._must_finish,
        )
        try:
            for match, outcome in outcomes:
                self._store(match, outcome)
        except OutOfTokensError as error:
            _log.warning("The run stops here. %s", error)
            self._report_progress(games_in_play=0, is_out_of_tokens=True)

    def _jobs(self) -> Iterator[Job | Pause]:
        while True:
            self._scheduler.hold_back(self._entrants_to_hold_back())
            pairing = self._scheduler.next()
            if isinstance(pairing, Pause):
                yield pairing
            else:
                self._playing[pairing.match] = pairing, time.monotonic()
                yield pairing.match, self._stored.plan.spec(*pairing)

    def _drawn_out(self) -> dict[int, Holdup]:
        """For each match in play that is drawn out, by number: the bot that has waited most."""
        holdups = self._spending.drawn_out() if self._spending else {}
        return {match: holdup for match, holdup in holdups.items() if match in self._playing}

    def _entrants_to_hold_back(self) -> set[int]:
        """The bots that keep too many tables waiting for their calls.

        None is held back in a run of a set number of matches, since it would lose its share.
        """
        if not (self._spending and self._length.keeps_adding):
            return set()
        tables = Counter(
            self._playing[match][0].table[holdup.position]
            for match, holdup in self._drawn_out().items()
        )
        most = self._spending.most_drawn_out_tables()
        return {entrant for entrant, held in tables.items() if held >= most}

    def _warn_of_long_holdups(self) -> None:
        for match, holdup in self._drawn_out().items():
            if holdup.seconds >= _HOLDUP_WORTH_A_WARNING:
                pairing, _ = self._playing[match]
                name = self._stored.plan.names(pairing.table)[holdup.position]
                self._warn_once(
                    f"the calls of {name}",
                    f"{name} has kept match {match + 1} waiting for its calls to models far longer"
                    " than is usual. If it is stalling, disqualify it, or lower calls_per_game and"
                    " tokens_per_game.",
                )

    def _must_finish(self, match: int) -> bool:
        """Whether a match is played to its end although time is up. If so, the user is told.

        Waiting for a model is off a bot's clock. So one that is losing could make call after call
        until the run ends, and be ranked on its wins alone.
        """
        if not (self._finishes_drawn_out_matches and match in self._drawn_out()):
            return False
        pairing, _ = self._playing[match]
        names = ", ".join(self._stored.plan.names(pairing.table))
        self._warn_once(
            "a drawn-out match",
            f"Time is up, but match {match + 1} ({names}) has waited for models far longer than"
            " most. Such matches are played to their end, so that no bot gains by stalling."
            " Ctrl-C leaves them to: arena resume",
        )
        return True

    def _store(self, match: int, outcome: ResultOrFailure) -> None:
        pairing, began = self._playing.pop(match)
        self._done += 1
        if isinstance(outcome, Failure):
            reason = outcome.reason
            if outcome.last_mover is not None:
                name = self._stored.plan.names(pairing.table)[outcome.last_mover]
                reason += f"\nThe last answer was that of {name}."
            _log.warning("Match %d is void, and does not count: %s", match + 1, reason)
            self._stored.add_void(*pairing, reason)
            self._scheduler.ended(pairing, None)
            return
        self._seconds_playing += time.monotonic() - began
        self._seconds_starting += outcome.starting
        for failure in outcome.program_failures:
            self._warn_once("a game program's failure", f"After a bot's fault: {failure}")
        if self._warns_of_forfeits:
            self._warn_of_forfeits(pairing, outcome)
        self._stored.add_match(*pairing, outcome)
        self._scheduler.ended(pairing, outcome)
        if self._spending:
            self._spending.announce(self._scheduler.planned() - self._done_before, self._length)

    def _warn_of_forfeits(self, pairing: Pairing, result: MatchResult) -> None:
        """Warn of each bot's first forfeit, and of the first short-handed match."""
        match = pairing.match + 1
        names = self._stored.plan.names(pairing.table)
        for fault in result.faults:
            if fault.forfeit:
                name = names[fault.position]
                reason = gist(fault.kind, fault.detail)
                what = "match" if result.forfeited()[fault.position] else "a game of match"
                self._warn_once(
                    name,
                    f"{name} forfeited {what} {match} ({fault.kind}): {reason}\n"
                    "  For this and any later faults, see: arena faults",
                )
        if result.forfeited().count(False) < 2:
            self._warn_once(_NO_BOT, f"Match {match} had fewer than two working bots.")

    def _warn_once(self, subject: str, text: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            _log.warning("%s", text)

    def _report_progress(self, games_in_play: int, is_out_of_tokens: bool = False) -> None:
        """Show the progress. `games_in_play` is the games played so far in unfinished matches."""
        self._warn_of_long_holdups()
        now = time.time()
        games_per_match = self._games_per_match
        matches_planned = self._scheduler.planned()
        games_planned = matches_planned * games_per_match
        games_done = self._done * games_per_match + games_in_play
        progress = Progress(
            games_done=games_done,
            games_planned=games_planned,
            matches_done=self._done,
            matches_planned=matches_planned,
            seconds_left=self._seconds_left(now, games_done, games_planned),
            starting_share=self._seconds_starting / (self._seconds_playing or 1),
            tokens=self._spending.tokens if self._spending else 0,
            out_of_tokens=is_out_of_tokens,
        )
        self._show(progress)

    def _seconds_left(self, now: float, games_done: int, games_planned: int) -> float | None:
        """The time left at this run's pace, or until the deadline if that comes sooner."""
        if self._first_report is None:
            self._first_report = (now, games_done)
        began, games_then = self._first_report
        at_this_pace = None
        if games_done > games_then and not self._length.keeps_adding:
            at_this_pace = (games_planned - games_done) * (now - began) / (games_done - games_then)
        if self._length.deadline is None:
            return at_this_pace
        left = self._length.deadline - now
        if at_this_pace is not None:
            left = min(left, at_this_pace)
        return max(0.0, left)
