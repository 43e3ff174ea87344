"""Schedules a gauntlet: round after round, for the candidates that are still undecided."""

import logging
import time
from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import count

from arena.model.match import MatchResult
from arena.model.move_times import quantile
from arena.model.pause import Pause
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.scheduler import Pairing
from arena.store.tournament import StoredTournament
from arena.tournament.gauntlet.verdicts import Verdicts

_log = logging.getLogger(__name__)
_QUICK_MOVE = 0.005
"""A bot is quick if nine in ten of its moves take no more than this many seconds.

The referee does not measure an answer that comes within a few milliseconds, and on a busy machine
may record an instant move as having taken that long. This is above that.
"""
_MOST_BOARDS = 50
"""The most boards to which a match may grow."""
_MOST_BOARDS_IN_PROCESS = 15
"""The same, in process. With no bots to start, longer matches would only put off the verdict."""
_MOST_MOVES = 150_000
"""The most moves to which a match may grow, so that it still takes only seconds."""
_SHARE_OF_TIME_LEFT = 0.5
"""A round grows only so far that it should take this share of the time left. One that the deadline
cuts off counts for nothing."""


class GauntletScheduler:
    """Gives each undecided candidate, and the baseline, one match a round.

    It runs ahead of the verdicts to keep the workers busy, so a few matches may go unused.
    """

    def __init__(
        self, stored: StoredTournament, deadline: float | None = None, warn_of_faults: bool = True
    ) -> None:
        """`deadline` is when the run will stop, as `time.time()`."""
        self._stored = stored
        self._deadline = deadline
        self._warns_of_faults = warn_of_faults
        self._awaited = {match for match, _ in stored.voids()}
        """Matches that an earlier run left void. Their rounds wait until they are played again."""
        self._planned = stored.counts().done - len(self._awaited)
        self._warned: set[int] = set()
        self._ended_since_pause = False
        self._just_paused = False
        self.verdicts = Verdicts.so_far(stored, self._awaited)
        self._playing = self.verdicts.playing()
        self._pace = self._terms.pace
        self._round_began: dict[int, float] = {}
        """By round that is in play: when its first match was handed out."""
        self._pairings = self._all_pairings()
        if self.verdicts.terms.in_process and self._playing:
            _log.warning(
                "The bots play in process, with no sandbox and no clock: they can read your files,"
                " and none is timed."
            )

    @property
    def _terms(self) -> Terms:
        """The terms as they are stored now, with the lengths of the rounds."""
        return self._stored.plan_as(GauntletPlan).terms

    def next(self) -> Pairing | Pause:
        if not self._playing:
            return Pause.DONE
        # A worker asks for another match before its last result is stored, and that result may
        # decide the gauntlet. So it is told to wait, but never twice in a row. If it were given a
        # match, the run would go on until some other match ended.
        if self._ended_since_pause and not self._just_paused:
            self._ended_since_pause = False
            self._just_paused = True
            return Pause.WAIT
        self._just_paused = False
        return next(self._pairings)

    def hold_back(self, entrants: Set[int]) -> None:
        """Do nothing. Every candidate must play every round."""

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        self._awaited.discard(pairing.match)
        self._ended_since_pause = True
        if result is not None and self._warns_of_faults:
            self._warn_of_faults(pairing, result)
        self._catch_up()

    def planned(self) -> int:
        return self._planned

    def _catch_up(self) -> None:
        self.verdicts.catch_up(self._awaited)
        self._playing = self.verdicts.playing()
        for judged in [number for number in self._round_began if number < self.verdicts.round]:
            seconds = time.time() - self._round_began.pop(judged)
            self._pace = seconds / self._terms.scale(judged)

    def _warn_of_faults(self, pairing: Pairing, result: MatchResult) -> None:
        """Warn of each entrant's first fault, unless it is a forfeit that the verdicts tell of."""
        for fault in result.faults:
            entrant = pairing.table[fault.position]
            is_in_verdicts = fault.forfeit and fault.position == 0 and result.forfeited()[0]
            if entrant not in self._warned and not is_in_verdicts:
                self._warned.add(entrant)
                name = self._stored.plan.name(entrant)
                _log.warning("%s made a fault (%s). %s", name, fault.kind, fault.detail)

    def _all_pairings(self) -> Iterator[Pairing | Pause]:
        """Yield the matches that have no result, without end. `next` says when to stop."""
        stored = self._stored
        terms = self.verdicts.terms
        for round_number in count(self.verdicts.round):
            if round_number > 0 and terms.growth is None:
                # Round 0 decides how long later matches are, so it must be whole first.
                while self.verdicts.round == 0:
                    yield Pause.WAIT
                terms = replace(terms, growth=self._growth(), pace=self._pace)
                stored.set_terms(terms)
            first = round_number * terms.round_size
            # A stored match has fixed the length of its own round, and of all before it.
            if first not in stored.match_numbers():
                self._fit_to_time_left(round_number)
            lines = stored.scorelines(first, terms.round_size)
            played = {line.match for line in lines if line.scores}
            for entrant in range(terms.round_size):
                match = first + entrant
                if entrant in self._playing and match not in played:
                    self._planned += 1
                    self._round_began.setdefault(round_number, time.time())
                    yield Pairing(match, self.verdicts.plan.table(match))

    def _fit_to_time_left(self, round_number: int) -> None:
        """Store how long the round's matches are, if the deadline changes that."""
        terms = self._terms
        most = terms.growth or 1
        if self._deadline is not None and self._pace:
            seconds = _SHARE_OF_TIME_LEFT * (self._deadline - time.time())
            most = max(1, int(seconds / self._pace))
        fitted = terms.with_scale(round_number, most)
        if list(fitted.shortened) != list(terms.shortened):
            self._stored.set_terms(replace(fitted, pace=self._pace))

    def _growth(self) -> int:
        """How many times as long as round 0's the later matches may be.

        It is more than 1 only if every bot is quick, so that starting them is much of the time.
        """
        stored = self._stored
        plan = self.verdicts.plan
        if plan.game.program:
            return 1  # Its bots are started for each game, however long the match is.
        if (plan.table_size - 1) % len(plan.rivals):
            return 1  # The opponents change from match to match, so long ones would waste boards.
        for entrant in range(len(plan.entrants)):
            if stored.entrants.totals_of(entrant).calls:
                return 1  # Its waits are not in its move times, and every game costs money.
            move_times = stored.entrants.habits(entrant).move_times
            if (quantile(move_times, 0.9) or 0) > _QUICK_MOVE:
                return 1
        moves_in_longest_match = max(
            sum(len(game.choices) for game in stored.games(match))
            for match in range(plan.terms.round_size)
        )
        most_boards = _MOST_BOARDS_IN_PROCESS if plan.in_process else _MOST_BOARDS
        growth_by_boards = most_boards // plan.boards
        growth_by_moves = _MOST_MOVES // max(1, moves_in_longest_match)
        return max(1, min(growth_by_boards, growth_by_moves))
