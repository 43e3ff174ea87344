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
from arena.reports.html.templating import ASSETS, PageLinks, environment, viewer_scripts

_KAGGLE_VIEWER = "assets/kaggle-viewer.html"
_MEETING_ROWS = 10_000
"""The most opponents listed, on all bots' pages together. That is every pair, up to 100 bots."""


@dataclass(frozen=True)
class _FileLinks(PageLinks):
    """The links of a report: relative paths, so that its folder can be put anywhere."""

    numbers: Mapping[str, int] = field(default_factory=dict)
    """The number of each bot's page."""
    boards: Container[BoardId] = ()
    """Those that have a replay."""
    root: str = ""
    """The way from the page to the report's folder."""

    def asset(self, path: str) -> str:
        return f"{self.root}assets/{path}"

    def bot(self, name: str) -> str | None:
        return f"{self.root}bots/{self.numbers[name]}.html" if name in self.numbers else None

    def replay(self, match: int, board: int) -> str | None:
        has_replay = BoardId(match, board) in self.boards
        return f"{self.root}replays/{match}-{board}.html" if has_replay else None

    def kaggle_viewer(self) -> str:
        return self.root + _KAGGLE_VIEWER


def render(report: Report) -> dict[str, str]:
    """The text of each of the report's files, by its path within the report's folder."""
    leads = _leads(report)
    status = report.overview.status
    with plots.style():
        drawn = _draw(report, leads)
    templates = environment()
    templates.globals |= {"report": report, "status": status, "plots": drawn}
    page_numbers = {profile.standing.bot: profile.number for profile in report.profiles}
    links = _FileLinks(page_numbers, report.replays)
    files = _assets("site.css", "site.js")
    files |= {f"plots/{name}.svg": plot.svg for name, plot in drawn.items()}
    cells = [[None if lead is None else layouts.signed(lead) for lead in row] for row in leads]
    files[INDEX] = templates.get_template("report/index.html").render(
        links=links,
        versus={"names": list(links.numbers), "leads": cells},
        notices=[str(notice) for notice in notices.of_leaderboard(status, report.leaderboard)],
    )
    links_from_subfolder = replace(links, root="../")
    meetings: dict[str, dict[str, Meeting]] = defaultdict(dict)
    for meeting in report.meetings:
        meetings[meeting.bot][meeting.opponent] = meeting
    for index, profile in enumerate(report.profiles):
        met = meetings[profile.standing.bot]
        page = templates.get_template("report/bot.html").render(
            links=links_from_subfolder, bot=profile, met=met, rivals=_rivals(report, index, met)
        )
        files[str(links.bot(profile.standing.bot))] = page
    for board, replay in report.replays.items():
        page = templates.get_template("report/replay.html").render(
            links=links_from_subfolder, board_replay=replay
        )
        files[str(links.replay(*board))] = page
    if report.replays:
        replay = next(iter(report.replays.values()))  # They are all of one game.
        files |= _assets("replay.css", f"viewers/{replay.viewer}.css", *viewer_scripts(replay))
    if report.frame_page:
        files[_KAGGLE_VIEWER] = report.frame_page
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
    """Each bot's lead over each other, with rows and columns in the leaderboard's order."""
    names = [profile.standing.bot for profile in report.profiles]
    leads = {(meeting.bot, meeting.opponent): meeting.difference for meeting in report.meetings}
    return [[leads.get((bot, opponent)) for opponent in names] for bot in names]


def _draw(report: Report, leads: plots.Leads) -> dict[str, Plot]:
    """Every plot, by name. A plot with nothing to show is left out."""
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
    limit = report.overview.limits.move_time if report.overview.has_move_time else None
    own = {"times": plots.move_times(profiles, limit)}
    if any(profile.versions for profile in profiles):
        own["version-ratings"] = plots.version_ratings(profiles)
        own["version-payoffs"] = plots.version_payoffs(profiles)
    else:
        own["rating"] = plots.own_ratings(profiles)
    for name, by_bot in own.items():
        drawn |= {f"{name}-{number}": plot for number, plot in by_bot.items()}
    return drawn


def _rivals(
    report: Report, index: int, met: Mapping[str, Meeting]
) -> Sequence[tuple[Standing, Meeting]]:
    """The opponents to list for the bot at that index of the leaderboard, best first.

    If not all fit, those that are nearest to it in rank.
    """
    rows = report.leaderboard.rows
    indexes = [other for other, row in enumerate(rows) if row.bot in met]
    indexes.sort(key=lambda other: abs(other - index))
    listed = sorted(indexes[: _MEETING_ROWS // len(rows)])
    return [(rows[other], met[rows[other].bot]) for other in listed]
