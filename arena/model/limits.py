"""What a bot may use."""

from dataclasses import dataclass

from arena.units import GB, MB


@dataclass(frozen=True)
class Limits:
    """The limits that the organiser sets. Times are in seconds, memory in bytes."""

    move_time: float = 0.1
    bank: float = 1.0
    start_time: float = 10.0
    memory: int = GB


@dataclass(frozen=True)
class Caps:
    """The limits on one tree of processes."""

    memory: int
    tasks: int = 128
    """Processes and threads together."""
    scratch: int = 64 * MB
    """The size of the scratch folder, and of any one file."""


BUILD_CAPS = Caps(memory=4 * GB, tasks=512, scratch=GB)
BUILD_TIME = 600.0
