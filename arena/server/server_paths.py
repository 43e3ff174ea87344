"""Takes the server's folders out of text that authors will read, such as a traceback."""

import re
import sys
from functools import cache
from pathlib import Path

_IN_A_PATH = r"[^\s\"'(),:=]"
# Any machine's packages, or a process's temporary folder. It is tried only where a word begins,
# so that a log full of slashes takes no longer than another.
_ON_ANY_MACHINE = (
    rf"(?<!{_IN_A_PATH})/{_IN_A_PATH}{{0,300}}/(?:(?:site|dist)-packages|arena-[0-9a-f]{{10}})"
)


def hide_paths(text: str, league: Path) -> str:
    """A bot's own files keep their names, since in the sandbox they are in /bot."""
    return _pattern(league).sub("...", text)


@cache
def _pattern(league: Path) -> re.Pattern[str]:
    package = Path(__file__).parents[2]
    folders = {league, package, Path(sys.prefix), Path(sys.base_prefix), Path.home()}
    names = {str(it) for folder in folders for it in (folder, folder.resolve())} - {"/"}
    here = [re.escape(name) for name in sorted(names, key=len, reverse=True)]
    return re.compile(rf"(?:{_ON_ANY_MACHINE}|(?<![\w.])(?:{'|'.join(here)}))(?![\w-])")
