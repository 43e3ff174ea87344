"""What faults did to one stored game: which of its actions were not their bot's own."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from arena.api.reading.replay_interface import Replay
from arena.model.faults import FaultKind, FaultRecord
from arena.model.match import Played
from arena.model.rows import Fault
from arena.model.steps import Step


class Chooser(Enum):
    """Who or what chose an action."""

    BOT = auto()
    OPENING = auto()
    FAULT = auto()
    """It is the default, which replaced a bad or missing answer."""
    FORFEIT = auto()
    """It is the default, since the bot had forfeited before."""
    UNKNOWN = auto()
    """It is the default action, and what is stored does not tell whether the bot chose it."""


class GameFaults:
    """The faults and forfeits that bear on one game.

    Attributes:
        faults: Those that were made in it, in order.
        absent: By seat, whether the bot had forfeited before the game began.
        forfeit_unplaced: By seat, whether it may have forfeited during the game although no fault
            of the game says so. The fault was too old to keep, or came in another game that was
            played beside this one.
    """

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        stored, line, played = replay.stored, replay.line, replay.played
        of_match = stored.faults.read(stored.plan, match=line.match)
        here = [
            (fault, record)
            for fault, record in of_match
            if (record.leg, record.board) == (played.leg, played.board)
        ]
        self.faults = [fault for fault, _ in here]
        self._by_seat = [
            [fault for fault, record in here if record.position == position]
            for position in played.positions
        ]
        """The faults of each seat's bot. If that fills a side, its partners' are among them."""
        costs_one_game = stored.plan.forfeit == "game"
        forfeits = {
            record.position: record
            for _, record in (here if costs_one_game else of_match)
            if record.forfeit
        }
        self.absent: list[bool] = []
        self.forfeit_unplaced: list[bool] = []
        for seat, position in enumerate(played.positions):
            if forfeit := forfeits.get(position):
                self.absent.append(_was_absent(forfeit, played))
                self.forfeit_unplaced.append(_was_cut_short(forfeit, played))
            else:  # It did not forfeit, or the fault is too old to be still stored.
                self.absent.append(False)
                self.forfeit_unplaced.append(
                    seat in played.forfeited if costs_one_game else line.forfeited[position]
                )

    def fault_at(self, step: Step, seat: int) -> Fault | None:
        """The fault that the seat made in that step, if any."""
        positions = self._replay.played.positions
        partner = positions[: seat + 1].count(positions[seat])
        for fault in self._by_seat[seat]:
            if fault.move == step.move and fault.partner in (None, partner):
                return fault
        return None

    def chooser(self, step: Step, seat: int) -> Chooser:
        """Who or what chose the seat's action in that step."""
        if step.opening:
            return Chooser.OPENING
        if not self._replay.has_default_actions:
            return Chooser.BOT
        if (at_fault := self.fault_at(step, seat)) and at_fault.kind != FaultKind.INVALID:
            return Chooser.FAULT
        if self.absent[seat] or any(
            fault.forfeit and fault.move is not None and fault.move < step.move
            for fault in self._by_seat[seat]
        ):
            return Chooser.FORFEIT
        if step.move + step.seats.index(seat) in self.doubtful:
            return Chooser.UNKNOWN
        return Chooser.BOT

    @cached_property
    def doubtful(self) -> set[int]:
        """The actions that may have been played for their bot, each by how many came before it.

        After a strike whose move is not known, that is any of the seat's default actions. After
        such a forfeit, it is those that follow the last action which only the bot can have chosen.
        """
        doubtful: set[int] = set()
        if not self._replay.has_default_actions:
            return doubtful
        for seat, faults in enumerate(self._by_seat):
            unplaced = [fault for fault in faults if fault.move is None]
            anywhere = self._has_lost_faults(seat) or any(
                fault.place and not fault.forfeit for fault in unplaced
            )
            at_the_end = self.forfeit_unplaced[seat] or any(fault.forfeit for fault in unplaced)
            if (anywhere or at_the_end) and not self.absent[seat]:
                doubtful.update(_defaults(self._replay.outline, seat, only_last=not anywhere))
        return doubtful

    def _has_lost_faults(self, seat: int) -> bool:
        """Whether faults of the seat's bot in this match may have made way for newer ones."""
        stored, line = self._replay.stored, self._replay.line
        most = stored.plan.faults_kept
        bot = stored.log_name(line.table[self._replay.played.positions[seat]])
        return most is not None and stored.faults.count_from(bot, line.match) >= most


def _defaults(steps: Sequence[Step], seat: int, only_last: bool) -> list[int]:
    """The numbers of the seat's default actions: all, or only the unbroken run at the end."""
    numbers = []
    for step in steps:
        if seat in step.defaults and not step.opening:
            numbers.append(step.move + step.seats.index(seat))
        elif seat in step.seats and only_last:
            numbers.clear()
    return numbers


def _was_absent(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the bot had forfeited before that game began. Games side by side begin together."""
    if played.leg != forfeit.leg:
        return played.leg > forfeit.leg
    if forfeit.message <= 1 and forfeit.move is None:  # It failed before its first `act`.
        return True
    return played.board // forfeit.side_by_side > forfeit.board // forfeit.side_by_side


def _was_cut_short(forfeit: FaultRecord, played: Played) -> bool:
    """Whether the forfeit came in another game that was in play beside this one."""
    if played.leg != forfeit.leg or played.board == forfeit.board:
        return False
    together = played.board // forfeit.side_by_side == forfeit.board // forfeit.side_by_side
    return together and not _was_absent(forfeit, played)
