"""The doors of one leg's bots, from which the referee gathers their calls."""

from dataclasses import replace
from typing import TYPE_CHECKING

from arena.gateway.gateway import Gateway
from arena.model.gateway import ProcessCalls

if TYPE_CHECKING:
    from arena.gateway.door import Door


class LegDoors:
    """Opens a door for each bot process of a leg. Without a gateway it opens none."""

    def __init__(self, gateway: Gateway | None, leg: int, description: str) -> None:
        """`description` is the game's, which a bot may ask its door for."""
        self._description = description
        self._gateway = gateway
        self._leg = leg
        self._doors: list[tuple[Door, ProcessCalls]] = []
        """Each with the record of its process, which has no calls yet."""

    def open(self, position: int, board: int, partner: int = 0) -> "Door | None":
        """A door for a new process of that position's bot, whose first game is that board."""
        if self._gateway is None:
            return None
        door = self._gateway.open_door(board, self._description, position)
        process = ProcessCalls(position, partner, self._leg, first_board=board, calls=())
        self._doors.append((door, process))
        return door

    def finish(self) -> list[ProcessCalls]:
        """The leg's calls, once all have ended. Call it after the bots have been stopped.

        Raises GatewayError if a call has failed through no fault of its bot.
        """
        for door, _ in self._doors:
            door.finish()
        return [
            replace(process, calls=tuple(door.tab.calls))
            for door, process in self._doors
            if door.tab.calls
        ]
