"""The errors that the arena raises on purpose. Each one's text says what to do."""


class ArenaError(Exception):
    """Something could not be done: a run failed, or a requirement was not met."""


class InputError(ArenaError):
    """A setting, a name or a path that the user gave is wrong."""


class BotError(ArenaError):
    """A bot was refused."""
