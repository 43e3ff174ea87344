"""The doors of one leg's bots, from which the referee gathers their calls."""

from typing import TYPE_CHECKING

from arena.gateway.gateway import Gateway
from arena.model.gateway import LegCalls

if TYPE_CHECKING:
    from arena.gateway.door import Door


class LegDoors:
    """Opens a door for each bot process of a leg. Without a gateway it opens none."""

    def __init__(self, gateway: Gateway | None, leg: int) -> None:
        self._gateway = gateway
        self._leg = leg
        self._doors: dict[int, list[Door]] = {}
        """By position."""

    def open(self, position: int, board: int) -> "Door | None":
        """A door for a new process of that position's bot, whose first game is that board."""
        if self._gateway is None:
            return None
        door = self._gateway.open_door(board)
        self._doors.setdefault(position, []).append(door)
        return door

    def finish(self) -> list[LegCalls]:
        """The leg's calls, once all have ended. Call it after the bots have been stopped.

        Raises GatewayError if a call has failed through no fault of its bot.
        """
        gathered = []
        for position, doors in sorted(self._doors.items()):
            for door in doors:
                door.finish()
            if calls := tuple(call for door in doors for call in door.account.calls):
                gathered.append(LegCalls(position, self._leg, calls))
        return gathered
