"""Schedules a rolling tournament, whose field follows the league."""

import logging
import time
from collections import deque
from collections.abc import Callable, Set
from math import ceil

from arena.errors import DamagedCopyError
from arena.games import Chance
from arena.model.entrants import Entrant
from arena.model.match import MatchResult
from arena.model.pause import Pause
from arena.ratings.skill.versions import PROVISIONAL_UNDER
from arena.scheduling.chooser import Arrival, Chooser
from arena.scheduling.length import Length
from arena.scheduling.scheduler import Pairing
from arena.store.roster import Roster, Version
from arena.store.tournament import StoredTournament
from arena.tournament.rolling.window import recent_matches, window_start

_log = logging.getLogger(__name__)
_STALE_AFTER = 1.0
"""The seconds after which the league is looked at again, even if no match has ended."""
_COPY_CHECK_EVERY = 5.0
"""Seconds between looks at whether a damaged copy has been mended."""


class RollingScheduler:
    """Keeps the field in step with the league, and has a Chooser pick each table from it.

    Each pairing is stored before it is played, so resuming is playing those with no result.
    """

    def __init__(
        self, stored: StoredTournament, length: Length, verify: Callable[[Entrant], None]
    ) -> None:
        """`verify` raises DamagedCopyError for a bot that cannot be played."""
        self._stored = stored
        self._length = length
        self._verify = verify
        self._planned = stored.goal().planned
        self._match_limit = self._planned + length.matches if length.matches else None
        """How many matches the tournament is to have in all, if `--matches` was given."""
        self._unplayed = deque(Pairing(match, table) for match, table in stored.unplayed_pairings())
        self._void_before = {match for match, _ in stored.voids()}
        """The matches that an earlier run left void."""
        self._in_play = 0
        self._league: list[Version] | None = None
        """The league's active bots when the field was last brought up to date."""
        self._current: list[int] = []
        """The entrants that may be seated."""
        self._held_back: Set[int] = set()
        """The entrants that get no new table for now, since they keep too many waiting."""
        self._damaged: set[str] = set()
        """The digests of the bots that sit out because their copies are damaged."""
        self._next_copy_check = 0.0
        self._looked_at = 0.0
        self._update_field()
        first_match = window_start(stored)
        self._chooser = Chooser(
            seats=stored.plan.table_size,
            chance=Chance(stored.plan.seed).fork("rolling"),
            current=self._current,
            pairings=stored.pairings(since=first_match),
            first_match=first_match,
            arrival=self._arrival,
        )
        self._drop_unplayable()

    def next(self) -> Pairing | Pause:
        self._follow_the_league()
        if self._unplayed:
            pairing = self._unplayed.popleft()
        elif len(self._current) >= 2 and self._wants_more():
            plan = self._stored.plan
            seats_to_fill = min(len(self._current), plan.table_size)
            if len(set(self._current) - self._held_back) < seats_to_fill:
                return Pause.WAIT
            table = self._chooser.next_table(self._current, self._held_back)
            if not all(self._is_sound(plan.entrants[entrant]) for entrant in table):
                self._chooser.void(table)
                self._next_copy_check = 0  # So the next look takes that bot out of the field.
                return Pause.WAIT
            table = plan.fill(table)
            pairing = Pairing(self._stored.add_pairing(table), table)
            self._planned += 1
        else:
            return Pause.WAIT if self._in_play or self._length.keeps_adding else Pause.DONE
        self._in_play += 1
        return pairing

    def hold_back(self, entrants: Set[int]) -> None:
        self._held_back = entrants

    def ended(self, pairing: Pairing, result: MatchResult | None) -> None:
        self._in_play -= 1
        if result is None:
            self._chooser.void(pairing.table)
        self._follow_the_league()

    def planned(self) -> int:
        # The answer depends on the league, which may change while every table is in a long match.
        if time.monotonic() > self._looked_at + _STALE_AFTER:
            self._follow_the_league()
        if self._match_limit is not None:
            return self._match_limit
        entrants_per_match = min(len(self._current), self._stored.plan.table_size)
        return self._planned + ceil(
            self._chooser.matches_lacking(self._current) / max(1, entrants_per_match)
        )

    def _arrival(self, entrant: int) -> Arrival:
        entrants = self._stored.entrants
        first_version = min(entrants.versions_of(entrants.name(entrant)).values())
        return Arrival(first_version, recent_matches(self._stored, entrant, PROVISIONAL_UNDER))

    def _wants_more(self) -> bool:
        if self._match_limit is not None:
            return self._planned < self._match_limit
        return self._length.keeps_adding or self._chooser.matches_lacking(self._current) > 0

    def _follow_the_league(self) -> None:
        if self._update_field():
            self._drop_unplayable()

    def _update_field(self) -> bool:
        """Make the field the league's active bots, each at its newest version.

        Returns False if the league is as it was, and there was nothing to do.
        """
        stored = self._stored
        self._looked_at = time.monotonic()
        league = Roster(stored.database).active()
        is_copy_check_due = self._damaged and time.monotonic() > self._next_copy_check
        if league == self._league and not is_copy_check_due:
            return False
        self._next_copy_check = time.monotonic() + _COPY_CHECK_EVERY
        sound = {version.digest for version in league if self._is_sound(version.entrant)}
        with stored.database.transaction():
            # Read again, so that a bot that was renamed just now is not taken for a new one.
            bots = Roster(stored.database).newest()
            self._current = [self._enter(bot) for bot in bots if bot.active and bot.digest in sound]
            # A disqualified bot is neither seated nor ranked. But it keeps its place in the stored
            # field, so that undoing brings it back at once, even if nothing is playing then.
            retired = {bot.name for bot in bots if bot.retired}
            field_before = stored.entrants.current()
            sitting_out = {
                entrant
                for entrant in field_before & stored.entrants.disqualified()
                if stored.entrants.name(entrant) not in retired
            }
            if (field := {*self._current, *sitting_out}) != field_before:
                stored.set_field(field)
        stored.reload()
        self._league = league
        return True

    def _enter(self, version: Version) -> int:
        """The number of the entrant that is this version. It is added if it is new."""
        entrants = self._stored.entrants
        number = entrants.number_of(version.name, version.version)
        if number is None:
            number = entrants.count()
            entrants.add(number, version.entrant)
            if self._league is not None:  # Those who are there at the start are no news.
                _log.info("%s@%d joins.", version.name, version.version)
        return number

    def _drop_unplayable(self) -> None:
        """Take the stored pairings that are not to be played out of the queue. They are void.

        Those are any with a damaged bot, and any that an earlier run left void and that has a
        disqualified bot, which may well void it again.
        """
        disqualified = self._stored.entrants.disqualified()
        playable: deque[Pairing] = deque()
        for pairing in self._unplayed:
            if pairing.match in self._void_before and not disqualified.isdisjoint(pairing.table):
                self._chooser.void(pairing.table)
            elif not self._void_if_damaged(pairing):
                playable.append(pairing)
        self._unplayed = playable

    def _is_sound(self, bot: Entrant) -> bool:
        """Whether the bot's copy is undamaged. It warns when it first finds one damaged."""
        try:
            self._verify(bot)
        except DamagedCopyError as error:
            if bot.digest not in self._damaged:
                _log.warning("%s The others play on.", error)
            self._damaged.add(bot.digest)
            return False
        self._damaged.discard(bot.digest)
        return True

    def _void_if_damaged(self, pairing: Pairing) -> bool:
        """Make a stored pairing void if one of its bots is damaged, and return whether it did.

        Otherwise the tournament could never be finished.
        """
        try:
            for entrant in pairing.table:
                self._verify(self._stored.plan.entrant(entrant))
        except DamagedCopyError as error:
            self._stored.add_void(pairing.match, pairing.table, str(error))
            self._chooser.void(pairing.table)
            return True
        return False
