"""Tells an author why their bot ended, from the last that it printed."""

import re

_CAUSES = {
    r"SyntaxError|IndentationError|TabError": "It has a syntax error, at the line shown below.",
    r"attempted relative import": (
        "It is run as a script, so an import cannot begin with a dot. Write `from helper import`"
        " in place of `from .helper import`."
    ),
    r"cannot import name '[^']*' from partially initialized module '([^']*)'": (
        "Its module {0} imports something that imports {0} again, or hides a module of that name."
    ),
    r"cannot import name '([^']*)' from '([^']*)'": (
        "It imports {0} from {1}, which has no such name."
    ),
    r"No module named '([^']*)'|Cannot find (?:module|package) '([^']*)'": (
        "It imports {0}, which is not among its files, and which the machine that runs it does not"
        " have. Do without that, or add it to the bot's own files, and submit them together as a"
        " zip."
    ),
    r"ImportError: [^\n]++\Z": "One of its imports failed, as shown below.",
    r'"type": ?"hello"': (
        "It printed its hello where the arena was not listening. To talk over standard output,"
        ' print it there as a line of its own, and give transport = "stdio" in a bot.toml.'
    ),
    r"Read-only file system": "A bot's folder is read-only in play: write under $TMPDIR.",
    r"This is a bot: the arena starts it": 'The Python SDK needs no transport = "stdio".',
}
"""By a pattern in the output: what to tell the author. The braces take the pattern's groups."""
WRONG_PROTOCOL = (
    "It speaks the arena's protocol, but this game's bots read and write the game's own lines."
    " `arena new` writes one."
)
_CAUSES_FOR_LINE_BOTS = {
    r'This is a bot: the arena starts it|ARENA_ENDPOINT|"type": ?"hello"': WRONG_PROTOCOL,
} | _CAUSES
_CHAINED = re.compile(r"During handling of the above exception|The above exception was the direct")


def cause_of_ending(output: str, is_line_bot: bool = False) -> str:
    """A sentence on what went wrong, or nothing if the output shows no cause that is known."""
    last_error = _CHAINED.split(output)[-1]  # The bot had dealt with any before it.
    for pattern, cause in (_CAUSES_FOR_LINE_BOTS if is_line_bot else _CAUSES).items():
        if sign := re.search(pattern, last_error):
            return cause.format(*(group for group in sign.groups() if group is not None))
    return ""
