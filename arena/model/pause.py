"""What a scheduler tells the workers when it has no match for them."""

from enum import Enum, auto


class Pause(Enum):
    """A scheduler's answer when it has no match to give."""

    WAIT = auto()
    """There is no match to start now. Ask again."""
    DONE = auto()
    """There will be no more matches, and any that are still in play are not needed."""
