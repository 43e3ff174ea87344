"""What the report and the server share: the templates, their filters, and how pages link."""

from importlib.resources import files
from typing import Protocol

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from arena.reports import layouts
from arena.reports.html.content import BoardReplay
from arena.text import count, printable
from arena.units import show_duration, show_size

ASSETS = files("arena.reports.html") / "assets"
"""The style sheets and scripts. `PageLinks.asset` is given paths within this folder."""


class PageLinks(Protocol):
    """Where things are, as seen from one page. Every page is rendered with one, as `links`."""

    def asset(self, path: str) -> str: ...

    def bot(self, name: str) -> str | None:
        """The address of the bot's page. None if it has none, as a house bot has not."""

    def replay(self, match: int, board: int) -> str | None:
        """The address of the board's replay. None if it has none."""

    def kaggle_viewer(self) -> str:
        """The address of the page for the frame of a replay that `has_frame`."""


def viewer_scripts(replay: BoardReplay) -> list[str]:
    """The assets that are the scripts of that replay's page, in the order in which they run."""
    parts = ["full-screen.js", "playback.js", "stage.js", "kaggle-frame.js"]
    return [*parts, f"viewers/{replay.viewer}.js", "replay.js"]


def environment(*loaders: BaseLoader) -> Environment:
    """The shared templates, with their filters.

    The `loaders` are searched first, and their templates may extend or import the shared ones.
    """
    templates = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("arena.reports.html")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (layouts.signed, layouts.interval, layouts.rank_range, layouts.figure)
    for function in (*formats, count, printable, show_duration, show_size, viewer_scripts):
        templates.filters[function.__name__] = function
    return templates
