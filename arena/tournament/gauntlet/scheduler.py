"""Schedules a gauntlet: round after round, for the candidates that are still undecided."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from arena.model.match import MatchResult
from arena.model.move_times import quantile
from arena.model.pause import Pause
from arena.scheduling.scheduler import Pairing
from arena.store.tournament import StoredTournament
from arena.tournament.gauntlet.verdicts import Verdicts

_log = logging.getLogger(__name__)
_QUICK_MOVE = 0.005
"""Above the referee's glance, which a quick move may be recorded as on a busy machine."""
_MOST_BOARDS = 50
_MOST_BOARDS_IN_PROCESS = 15
"""With no bots to start, longer matches would only put off the verdict."""
_MOST_MOVES = 150_000
"""In a match that has grown, so that it still takes only seconds."""


class GauntletScheduler:
    """It runs ahead of the verdicts to keep the workers busy, so a few matches may go unused."""

    def __init__(self, stored: StoredTournament) -> None:
        self._stored = stored
        self._awaited = {match for match, _ in stored.voids()}
        self._planned = stored.counts().done - len(self._awaited)
        self._warned: set[int] = set()
        self._may_pause = self._paused = False
        self.verdicts = Verdicts(stored)
        self._catch_up()
        self._pairings = self._all_pairings()
        if self.verdicts.terms.in_process and self._playing:
            _log.warning(
                "The bots play in process, with no sandbox and no clock: they can read your files,"
                " and none is timed."
            )

    def next(self) -> Pairing | Pause:
        if not self._playing:
            return Pause.DONE
        # A worker asks for more before its result is stored, and that result may end it all. So
        # it is kept waiting for that moment, or the run would last until some other match ended.
        self._paused = self._may_pause and not self._paused
        if self._paused:
            self._may_pause = False
            return Pause.WAIT
        return next(self._pairings)

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        self._awaited.discard(pairing.match)
        self._may_pause = True
        for fault in result.faults if result else ():
            entrant = pairing.table[fault.position]
            if entrant not in self._warned and not (fault.forfeit and fault.position == 0):
                self._warned.add(entrant)
                name = self._stored.plan.name(entrant)
                _log.warning("%s made a fault (%s). %s", name, fault.kind, fault.detail)
        self._catch_up()

    def planned(self) -> int:
        return self._planned

    def _catch_up(self) -> None:
        self.verdicts.catch_up(self._awaited)
        self._playing = self.verdicts.playing()

    def _all_pairings(self) -> Iterator[Pairing | Pause]:
        stored, terms = self._stored, self.verdicts.terms
        for number in count(self.verdicts.round):
            if number and terms.growth is None:
                while self.verdicts.round == 0:
                    yield Pause.WAIT
                terms = replace(terms, growth=self._growth())
                stored.set_terms(terms)
            first = number * terms.round_size
            have = {
                line.match for line in stored.scorelines(first, terms.round_size) if line.scores
            }
            for entrant in range(terms.round_size):
                if entrant in self._playing and first + entrant not in have:
                    self._planned += 1
                    yield Pairing(first + entrant, self.verdicts.plan.table(first + entrant))

    def _growth(self) -> int:
        """More than 1 if every bot is quick, so that starting them is much of a match's time."""
        stored, plan = self._stored, self._stored.plan
        if (plan.game.players - 1) % len(self.verdicts.plan.rivals):
            return 1  # The opponents change from match to match, so long ones would waste boards.
        times = (stored.entrants.habits(n).move_times for n in range(len(plan.entrants)))
        if any((quantile(counts, 0.9) or 0) > _QUICK_MOVE for counts in times):
            return 1
        first_round = range(self.verdicts.terms.round_size)
        moves = max(sum(len(game.choices) for game in stored.games(k)) for k in first_round)
        most = _MOST_BOARDS_IN_PROCESS if self.verdicts.terms.in_process else _MOST_BOARDS
        return max(1, min(most // plan.boards, _MOST_MOVES // max(1, moves)))
