"""Turns a report's data into the text of each of its files."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena.model.rows import Meeting
from arena.reports import layouts
from arena.reports.html import plots
from arena.reports.html.content import BoardId, Profile, Report
from arena.reports.html.folder import INDEX
from arena.reports.html.plots import Plot
from arena.reports.html.viewers import ASSETS
from arena.text import count, printable
from arena.units import show_duration, show_size

_MEETING_ROWS = 10_000
"""On all bots' pages together: every pair, up to 100 bots."""


def render(report: Report) -> dict[str, str]:
    """By path within the report's folder."""
    templates, leads = _templates(report), _leads(report)
    with plots.style():
        drawn = _draw(report, leads)
    files = _assets(report.viewer) | {f"plots/{name}.svg": it.svg for name, it in drawn.items()}
    names = [profile.standing.bot for profile in report.profiles]
    cells = [[None if lead is None else layouts.signed(lead) for lead in row] for row in leads]
    files[INDEX] = templates.get_template("index.html").render(
        root="", plots=drawn, versus={"names": names, "leads": cells}
    )
    meetings: dict[str, dict[str, Meeting]] = defaultdict(dict)
    for meeting in report.meetings:
        meetings[meeting.bot][meeting.opponent] = meeting
    for place, profile in enumerate(report.profiles):
        met = meetings[profile.standing.bot]
        files[_bot_page(profile)] = templates.get_template("bot.html").render(
            root="../", plots=drawn, bot=profile, met=met, rivals=_rivals(report, place, met)
        )
    for board, packed in report.replays.items():
        files[_replay_page(board)] = templates.get_template("replay.html").render(
            root="../", board=board, packed=packed
        )
    return files


def _bot_page(profile: Profile) -> str:
    return f"bots/{profile.number}.html"


def _replay_page(board: BoardId) -> str:
    return f"replays/{board.match}-{board.board}.html"


def _templates(report: Report) -> Environment:
    templates = Environment(
        loader=PackageLoader("arena.reports.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"report": report, "status": report.status}
    templates.globals |= {"bot_page": _bot_page, "replay_page": _replay_page}
    formats = (layouts.signed, layouts.interval, layouts.rank_range, layouts.figure)
    for function in (*formats, count, printable, show_duration, show_size):
        templates.filters[function.__name__] = function
    return templates


def _assets(viewer: str) -> dict[str, str]:
    sources = {name: ASSETS / name for name in ("site.css", "site.js", "replay.js")}
    sources |= {f"viewer.{end}": ASSETS / "viewers" / f"{viewer}.{end}" for end in ("css", "js")}
    return {f"assets/{name}": path.read_text("utf-8") for name, path in sources.items()}


def _leads(report: Report) -> plots.Leads:
    names = [profile.standing.bot for profile in report.profiles]
    leads = {(it.bot, it.opponent): it.difference for it in report.meetings}
    return [[leads.get((bot, opponent)) for opponent in names] for bot in names]


def _draw(report: Report, leads: plots.Leads) -> dict[str, Plot]:
    """By name. A plot with nothing to show is left out."""
    profiles, unit = report.profiles, report.status.unit
    overviews: dict[str, Callable[[float], Plot]] = {}
    if any(profile.standing.payoff is not None for profile in profiles):
        overviews["payoffs"] = partial(plots.payoffs, profiles, unit)
    if any(profile.ratings for profile in profiles):
        overviews["ratings"] = partial(plots.ratings, profiles)
    if any(meeting.difference is not None for meeting in report.meetings):
        names = [profile.standing.bot for profile in profiles]
        overviews["versus"] = partial(plots.heat_map, names, leads, unit)
    drawn: dict[str, Plot] = {}
    for name, draw in overviews.items():
        drawn |= {name: draw(plots.WIDE), f"{name}-narrow": draw(plots.NARROW)}
    drawn |= {f"rating-{number}": plot for number, plot in plots.own_ratings(profiles).items()}
    times = plots.move_times(profiles, report.limits.move_time)
    return drawn | {f"times-{number}": plot for number, plot in times.items()}


def _rivals(report: Report, place: int, met: Mapping[str, Meeting]) -> Sequence[Profile]:
    """The opponents to list, best first. If not all fit, those nearest on the leaderboard."""
    profiles = report.profiles
    places = [other for other, profile in enumerate(profiles) if profile.standing.bot in met]
    places.sort(key=lambda other: abs(other - place))
    return [profiles[other] for other in sorted(places[: _MEETING_ROWS // len(profiles)])]
