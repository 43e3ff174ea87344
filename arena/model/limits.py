"""What a bot may use."""

from dataclasses import dataclass

from arena.units import GB, MB


@dataclass(frozen=True)
class Limits:
    """The limits that the organiser sets. Times are in seconds, memory in bytes.

    The names of its fields are stored in the database, so they never change.
    """

    move_time: float = 0.1
    bank: float = 1.0
    """A bot's allowance, in each leg, for moves that take longer than `move_time`."""
    start_time: float = 10.0
    """The time in which a bot must start and get ready for a leg's games."""
    memory: int = GB


@dataclass(frozen=True)
class Caps:
    """The limits on one tree of processes."""

    memory: int
    tasks: int = 128
    """Processes and threads together."""
    scratch: int = 64 * MB
    """The size of the scratch folder, and of any one file."""


GAME_CAPS = Caps(memory=4 * GB, tasks=512)
"""Those of a game program."""
BUILD_CAPS = Caps(memory=4 * GB, tasks=512, scratch=GB)
BUILD_TIME = 600.0
"""The seconds that a bot's build may take."""
