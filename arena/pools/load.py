"""How much of its cores each table needs, so that those which wait for a model leave room."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from arena.gateway.news import CallBegan, CallEnded

_ROOM_NEEDED = 0.5
"""A table is added while at least this much of one table's cores is spare."""


@dataclass
class _Waits:
    """One table's waits for models, since its first call."""

    first_call: float
    open_calls: int = 0
    open_since: float = 0.0
    waited: float = 0.0
    """The seconds for which it had a call open, up to `open_since`."""


class TableLoads:
    """The load of each table in play, by its match's key.

    A load is the share of its time in which a table has no call open. Time in which it waits for a
    core is part of that. So on a machine that is too busy the loads rise, and no table is added.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._waits: dict[int, _Waits] = {}

    def hear(self, key: int, news: object) -> None:
        """Take note of any news from that table."""
        if not isinstance(news, CallBegan | CallEnded):
            return
        now = self._clock()
        waits = self._waits.setdefault(key, _Waits(first_call=now))
        if waits.open_calls:
            waits.waited += now - waits.open_since
        waits.open_since = now
        waits.open_calls += 1 if isinstance(news, CallBegan) else -1

    def forget(self, key: int) -> None:
        """Take note that the table's match has ended."""
        self._waits.pop(key, None)

    def have_room(self, keys: Collection[int], tables_with_cores: int) -> bool:
        """Whether a machine with cores for that many tables can play one more beside these."""
        return sum(map(self._load, keys)) + _ROOM_NEEDED <= tables_with_cores

    def _load(self, key: int) -> float:
        if (waits := self._waits.get(key)) is None:
            return 1.0
        now = self._clock()
        waited = waits.waited + (now - waits.open_since if waits.open_calls else 0.0)
        return 1 - waited / (now - waits.first_call) if now > waits.first_call else 1.0
