"""Seeds for the tournaments that a test starts without one, so that it plays the same each time."""

from hashlib import sha256
from itertools import count

SEEDED_COMMANDS = ("run", "duel", "gauntlet")


class Seeds:
    """Gives the same series of different seeds after each `restart` with the same name."""

    def __init__(self):
        self.restart("fixtures")

    def restart(self, name):
        self._series = (sha256(f"{name} {number}".encode()).hexdigest() for number in count())

    def choose(self, given=None):
        """Stands in for the arena's `choose_seed`."""
        return next(self._series) if given is None else str(given)

    def add_to(self, arguments):
        """A command's arguments as text, with a `--seed` if it takes one and has none."""
        words = [str(argument) for argument in arguments]
        has_seed = any(word.startswith("--seed") for word in words)
        if words and words[0] in SEEDED_COMMANDS and not has_seed:
            words[1:1] = ["--seed", self.choose()]
        return words


seeds = Seeds()
