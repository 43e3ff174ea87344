"""Takes the server's folders out of text that authors will read, such as a traceback."""

import re
import sys
from functools import cache
from pathlib import Path

_IN_A_PATH = r"[^\s\"'(),:=]"
# The path of any machine's installed packages, or of a process's temporary folder. A match is
# tried only where a word begins, so that a log full of slashes takes no longer than another.
_ON_ANY_MACHINE = (
    rf"(?<!{_IN_A_PATH})/{_IN_A_PATH}{{0,300}}/(?:(?:site|dist)-packages|arena-[0-9a-f]{{10}})"
)


def hide_paths(text: str, league: Path) -> str:
    """The text with "..." in place of the server's folders.

    A bot's own files keep their paths, since in the sandbox they are in /bot.
    """
    return _pattern(league).sub("...", text)


@cache
def _pattern(league: Path) -> re.Pattern[str]:
    package = Path(__file__).parents[2]
    folders = {league, package, Path(sys.prefix), Path(sys.base_prefix), Path.home()}
    names = {str(path) for folder in folders for path in (folder, folder.resolve())} - {"/"}
    here = [re.escape(name) for name in sorted(names, key=len, reverse=True)]
    return re.compile(rf"(?:{_ON_ANY_MACHINE}|(?<![\w.])(?:{'|'.join(here)}))(?![\w-])")
