"""Turns a report's data into the text of each of its files."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from arena.model.rows import Meeting, Standing
from arena.reports import layouts, notices
from arena.reports.html import plots
from arena.reports.html.content import BoardId, GauntletReport, Report
from arena.reports.html.folder import INDEX
from arena.reports.html.plots import Plot
from arena.reports.html.templating import ASSETS, environment

_MEETING_ROWS = 10_000
"""On all bots' pages together: every pair, up to 100 bots."""


@dataclass(frozen=True)
class _FileLinks:
    """The `Links` of a report: relative paths, so that its folder can be put anywhere."""

    numbers: Mapping[str, int] = field(default_factory=dict)
    boards: Container[BoardId] = ()
    root: str = ""

    def asset(self, path: str) -> str:
        return f"{self.root}assets/{path}"

    def bot(self, name: str) -> str | None:
        return f"{self.root}bots/{self.numbers[name]}.html" if name in self.numbers else None

    def replay(self, match: int, board: int) -> str | None:
        held = BoardId(match, board) in self.boards
        return f"{self.root}replays/{match}-{board}.html" if held else None


def render(report: Report) -> dict[str, str]:
    """By path within the report's folder."""
    leads, status = _leads(report), report.overview.status
    with plots.style():
        drawn = _draw(report, leads)
    templates = environment()
    templates.globals |= {"report": report, "status": status, "plots": drawn}
    links = _FileLinks({it.standing.bot: it.number for it in report.profiles}, report.replays)
    files = _assets("site.css", "site.js")
    files |= {f"plots/{name}.svg": it.svg for name, it in drawn.items()}
    cells = [[None if lead is None else layouts.signed(lead) for lead in row] for row in leads]
    files[INDEX] = templates.get_template("report/index.html").render(
        links=links,
        versus={"names": list(links.numbers), "leads": cells},
        notices=notices.about_games(status) + notices.about_order(report.leaderboard),
    )
    inner = replace(links, root="../")
    meetings: dict[str, dict[str, Meeting]] = defaultdict(dict)
    for meeting in report.meetings:
        meetings[meeting.bot][meeting.opponent] = meeting
    for place, profile in enumerate(report.profiles):
        met = meetings[profile.standing.bot]
        page = templates.get_template("report/bot.html").render(
            links=inner, bot=profile, met=met, rivals=_rivals(report, place, met)
        )
        files[str(links.bot(profile.standing.bot))] = page
    for board, replay in report.replays.items():
        page = templates.get_template("report/replay.html").render(links=inner, it=replay)
        files[str(links.replay(*board))] = page
    for viewer in {replay.viewer for replay in report.replays.values()}:
        files |= _assets("replay.css", "replay.js", f"viewers/{viewer}.css", f"viewers/{viewer}.js")
    return files


def render_gauntlet(report: GauntletReport) -> dict[str, str]:
    """A single page, with the table that the command prints."""
    page = environment().get_template("report/gauntlet.html")
    text = page.render(
        links=_FileLinks(),
        report=report,
        status=report.overview.status,
        table=layouts.gauntlet(report.result),
        notices=notices.about_gauntlet(report.result),
    )
    return _assets("site.css", "site.js") | {INDEX: text}


def _assets(*paths: str) -> dict[str, str]:
    return {f"assets/{path}": ASSETS.joinpath(path).read_text("utf-8") for path in paths}


def _leads(report: Report) -> plots.Leads:
    names = [profile.standing.bot for profile in report.profiles]
    leads = {(it.bot, it.opponent): it.difference for it in report.meetings}
    return [[leads.get((bot, opponent)) for opponent in names] for bot in names]


def _draw(report: Report, leads: plots.Leads) -> dict[str, Plot]:
    """By name. A plot with nothing to show is left out."""
    profiles, unit = report.profiles, report.overview.status.unit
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
    own = {"times": plots.move_times(profiles, report.overview.limits.move_time)}
    if any(profile.versions for profile in profiles):
        own["version-ratings"] = plots.version_ratings(profiles)
        own["version-payoffs"] = plots.version_payoffs(profiles)
    else:
        own["rating"] = plots.own_ratings(profiles)
    for name, by_bot in own.items():
        drawn |= {f"{name}-{number}": plot for number, plot in by_bot.items()}
    return drawn


def _rivals(
    report: Report, place: int, met: Mapping[str, Meeting]
) -> Sequence[tuple[Standing, Meeting]]:
    """The opponents to list, best first. If not all fit, those nearest on the leaderboard."""
    rows = report.leaderboard.rows
    places = [other for other, row in enumerate(rows) if row.bot in met]
    places.sort(key=lambda other: abs(other - place))
    listed = sorted(places[: _MEETING_ROWS // len(rows)])
    return [(rows[other], met[rows[other].bot]) for other in listed]
