"""Draws the report's plots with matplotlib, as SVG."""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from arena.model.rows import Standing
from arena.reports.html.content import Profile
from arena.reports.layouts import signed
from arena.units import show_duration

Leads = Sequence[Sequence[float | None]]
"""leads[a][b] is how far the leaderboard's bot at index a is ahead of the one at index b."""

WIDE, NARROW = 9.6, 3.5
"""Widths in inches. A phone gets a drawing of its own, since a shrunken one cannot be read."""

_PIXELS_AN_INCH = 96
_INK = "#1d2521"
_MUTED = "#5d6862"
_FAINT = "#e3e6e1"
_GAIN = "#1a6a8a"
_LOSS = "#b8501e"
_LINES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#1d2521")
_HEAT = LinearSegmentedColormap.from_list("lead", (_LOSS, "#f7f5ef", _GAIN)).with_extremes(
    bad="#d4d7d4"
)
_STYLE = {
    # Text stays text, so the browser's fonts draw the scripts that matplotlib's font lacks.
    "svg.fonttype": "none",
    "svg.hashsalt": "arena",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.color": _INK,
    "axes.labelcolor": _MUTED,
    "axes.axisbelow": True,
    "axes.linewidth": 0,
    "grid.color": _FAINT,
    "xtick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.size": 0,
    "xtick.labelcolor": _MUTED,
    "ytick.labelcolor": _INK,
}


@dataclass(frozen=True)
class Plot:
    """A drawing, with what a page needs to make room for it and to point into it."""

    svg: str
    width: int
    height: int
    """In CSS pixels, as `width` is."""
    box: tuple[float, float, float, float]
    """The axes' left, top, width and height, as shares of the picture."""


@contextmanager
def style() -> Iterator[None]:
    """Use the report's style within this block, in place of the user's matplotlibrc."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def payoffs(profiles: Sequence[Profile], unit: str, width: float) -> Plot:
    """A row for each bot, with a dot at its payoff and a bar for its interval."""
    row_height = 0.3 if len(profiles) <= 20 else 0.18
    axes = _axes(width, 0.8 + row_height * len(profiles))
    rows = [profile.standing for profile in profiles]
    known = [(y, row) for y, row in enumerate(rows) if row.payoff is not None]
    colours = [_LOSS if (row.payoff or 0) < 0 else _GAIN for _, row in known]
    ends = [
        (y, row.payoff_low or 0, row.payoff_high or 0, colour)
        for (y, row), colour in zip(known, colours, strict=True)
        if row.payoff_low is not None
    ]
    if ends:
        ys, lows, highs, shades = zip(*ends, strict=True)
        axes.hlines(ys, lows, highs, colors=shades, linewidth=4, alpha=0.35)
    values = [row.payoff or 0 for _, row in known]
    axes.scatter(values, [y for y, _ in known], s=24, c=colours, zorder=3)
    axes.axvline(0, color=_MUTED, linewidth=0.8)
    axes.set_yticks(range(len(rows)), [_label(row.bot, width) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(8 if width == WIDE else 4))
    axes.tick_params(labeltop=len(rows) > 20)
    axes.set_xlabel(f"Payoff per {unit}")
    axes.grid(linewidth=0.6)
    return _finish(axes)


def ratings(profiles: Sequence[Profile], width: float) -> Plot:
    """Every bot's rating as matches were played: the leaders in colour, and the rest in grey."""
    rated = [profile for profile in profiles if profile.ratings]
    named = rated[: len(_LINES)]
    others = rated[len(_LINES) :]
    axes = _axes(width, 4.2 if width == WIDE else 3 + 0.1 * len(named))
    axes.add_collection(
        LineCollection(
            [np.array(profile.ratings) for profile in others], colors="#c3c9c4", linewidths=0.6
        )
    )
    lines = []
    for profile, colour in zip(named, _LINES, strict=False):
        matches, values = zip(*profile.ratings, strict=True)
        lines += axes.plot(matches, values, color=colour, marker="o", markevery=[-1], markersize=4)
    _frame_ratings(axes, rated, ticks=8 if width == WIDE else 4)
    axes.set_ylabel("Rating")
    axes.figure.legend(
        lines,
        [_label(profile.standing.bot, width) for profile in named],
        loc="outside right upper" if width == WIDE else "outside lower center",
        ncols=1 if width == WIDE else 2,
        frameon=False,
        handlelength=1,
        columnspacing=1,
    )
    return _finish(axes)


def heat_map(names: Sequence[str], leads: Leads, unit: str, width: float) -> Plot:
    """A grid of each bot's lead over each other, with names and figures if they have room."""
    size = len(names)
    wide = width == WIDE
    names_fit = size <= (40 if wide else 14)
    figures_fit = size <= (12 if wide else 4)
    axes = _axes(width, min(8.6, 2 + 0.45 * size) if wide else min(4.2, 2.2 + 0.25 * size))
    grid = np.array(leads, dtype=float)
    gaps = abs(grid[np.isfinite(grid)])
    # The lead that gets the full colour. Were it the largest, one hopeless bot would leave every
    # other cell pale.
    reach = float(min(np.quantile(gaps, 0.9), 3 * np.median(gaps)) or gaps.max()) or 1
    image = axes.imshow(grid, _HEAT, vmin=-reach, vmax=reach, interpolation="none", aspect="auto")
    if names_fit:
        labels = [_label(name, NARROW if size > 3 else width) for name in names]
        fit_unrotated = wide and size * max(map(len, labels)) < 85
        axes.set_xticks(range(size), labels, rotation=0 if fit_unrotated else 90)
        axes.set_yticks(range(size), [_label(name, width) for name in names])
        edges = np.arange(size + 1) - 0.5
        axes.hlines(edges, edges[0], edges[-1], colors="white", linewidth=1.5)
        axes.vlines(edges, edges[0], edges[-1], colors="white", linewidth=1.5)
    else:
        ticks = MaxNLocator(10 if wide else 5, steps=[1, 2, 5, 10]).tick_values(1, size)
        ranks = [1, *(int(tick) for tick in ticks if 1 < tick <= size)]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([rank - 1 for rank in ranks], [str(rank) for rank in ranks])
        axes.set_ylabel("Place on the leaderboard")
    axes.tick_params(labeltop=True, labelbottom=False, labelcolor=_INK)
    if figures_fit:
        font_size = 9 if wide else 8
        for y, x in np.argwhere(np.isfinite(grid)):
            lead = grid[y, x]
            colour = "white" if abs(lead) > 0.7 * reach else _INK
            axes.text(x, y, signed(lead), ha="center", va="center", color=colour, size=font_size)
    axes.figure.colorbar(
        image,
        location="bottom",
        shrink=0.5 if wide else 1,
        aspect=35,
        pad=0.03,
        extend="both",
        ticks=MaxNLocator(4, symmetric=True),
        label=f"Row's lead per {unit}",
    )
    return _finish(axes)


def own_ratings(profiles: Sequence[Profile]) -> dict[int, Plot]:
    """A plot of each bot's rating, by its page's number. All have the same axes.

    One figure is drawn on again and again, since making a figure costs more than drawing.
    """
    rated = [profile for profile in profiles if profile.ratings]
    if not rated:
        return {}
    axes = _small_axes()
    [line] = axes.plot([], [], color=_GAIN, marker="o", markevery=[-1], markersize=4)
    _frame_ratings(axes, rated, ticks=4)
    plots = {}
    for profile in rated:
        line.set_data(*zip(*profile.ratings, strict=True))
        plots[profile.number] = _finish(axes)
    return plots


def version_ratings(profiles: Sequence[Profile]) -> dict[int, Plot]:
    """A plot of each bot's versions' ratings, by its page's number."""
    return _across_versions(profiles, lambda row: (row.rating, None, None))


def version_payoffs(profiles: Sequence[Profile]) -> dict[int, Plot]:
    """A plot of each bot's versions' payoffs and intervals, by its page's number."""
    return _across_versions(profiles, lambda row: (row.payoff, row.payoff_low, row.payoff_high))


def _across_versions(
    profiles: Sequence[Profile], measure: Callable[[Standing], tuple[float | None, ...]]
) -> dict[int, Plot]:
    """A plot for each bot with a dot for each version, hollow if it is provisional.

    `measure` gives a version's figure, and the two ends of its interval.
    """
    axes = _small_axes()
    bars = axes.vlines([], [], [], color=_GAIN, alpha=0.35)
    [line] = axes.plot([], [], color=_GAIN, marker="o", linewidth=1)
    [hollow] = axes.plot([], [], "o", color=_GAIN, markerfacecolor="white")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Version")
    axes.grid(axis="y", linewidth=0.6)
    plots = {}
    for profile in profiles:
        rows = [row for row in profile.versions if row.matches and measure(row)[0] is not None]
        if not rows:
            continue
        points = np.array([(row.version, *measure(row)) for row in rows], dtype=float)
        line.set_data(points[:, 0], points[:, 1])
        provisional = points[[row.provisional for row in rows]]
        hollow.set_data(provisional[:, 0], provisional[:, 1])
        # The ends of a missing interval are NaN, and so fail this comparison.
        bars.set_segments([[(x, low), (x, high)] for x, _, low, high in points if low <= high])
        size = 5 if len(rows) <= 40 else 2
        line.set_markersize(size)
        hollow.set_markersize(size)
        bars.set_linewidth(size - 1)
        low, high = np.nanmin(points[:, 1:]), np.nanmax(points[:, 1:])
        margin = 0.08 * (high - low) or 1
        axes.set_ylim(low - margin, high + margin)
        margin = 0.5 + 0.02 * np.ptp(points[:, 0])
        axes.set_xlim(points[:, 0].min() - margin, points[:, 0].max() + margin)
        plots[profile.number] = _finish(axes)
    return plots


def move_times(profiles: Sequence[Profile], limit: float | None) -> dict[int, Plot]:
    """A histogram of each bot's move times, by its page's number, on one logarithmic axis."""
    timed = [profile for profile in profiles if profile.move_times]
    if not timed:
        return {}
    all_times = [seconds for profile in timed for seconds in profile.move_times]
    if limit:
        all_times.append(limit)
    low = math.floor(math.log10(min(all_times)))
    high = math.log10(max(all_times)) + 0.3
    edges = np.linspace(low, high, 41)
    axes = _small_axes()
    bars = axes.stairs(np.zeros(len(edges) - 1), edges, fill=True, color=_GAIN)
    if limit:
        axes.axvline(math.log10(limit), color=_LOSS, linewidth=1, linestyle="--")
    powers = range(low, math.floor(high) + 1, 1 if high - low < 5 else 2)
    axes.set_xticks(powers, [show_duration(10.0**power) for power in powers])
    axes.set_xlim(low, high)
    axes.set_xlabel("Time for a move")
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y", linewidth=0.6)
    plots = {}
    for profile in timed:
        seconds, moves = zip(*profile.move_times.items(), strict=True)
        shares = np.histogram(np.log10(seconds), edges, weights=moves)[0] / sum(moves)
        bars.set_data(shares)
        axes.set_ylim(0, shares.max() * 1.05)
        plots[profile.number] = _finish(axes)
    return plots


def _frame_ratings(axes: Axes, rated: Sequence[Profile], ticks: int) -> None:
    """Set the ranges, ticks and labels of a plot of ratings, to hold all these bots' lines."""
    last = max(profile.ratings[-1][0] for profile in rated)
    # Every rating climbs from zero at first. To show all of that would flatten the rest, so the
    # first twentieth of each line may fall outside the plot.
    later = [
        rating for profile in rated for _, rating in profile.ratings[len(profile.ratings) // 20 :]
    ]
    margin = 0.06 * (max(later) - min(later)) or 1
    axes.set_xlim(0, last * 1.02)
    axes.set_ylim(min(later) - margin, max(later) + margin)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Matches played in the tournament")
    axes.grid(axis="y", linewidth=0.6)


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").add_subplot()


def _small_axes() -> Axes:
    return Figure((4.2, 2.4)).add_axes((0.12, 0.2, 0.83, 0.77))


def _label(name: str, width: float) -> str:
    """A name that fits a plot. It is cut in the middle, as similar names differ at their ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = 13 if width == WIDE else 6
    return name if len(name) <= 2 * half + 1 else f"{name[:half]}…{name[-half:]}"


def _finish(axes: Axes) -> Plot:
    """Save the axes' figure, as it now stands."""
    figure = axes.figure
    text = io.StringIO()
    assert isinstance(figure, Figure)
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = text.getvalue()
    width, height = (round(inches * _PIXELS_AN_INCH) for inches in figure.get_size_inches())
    box = axes.get_position()
    # An XML declaration may not follow the comment that each file of the report begins with.
    return Plot(
        svg=svg[svg.index("<svg") :],
        width=width,
        height=height,
        box=(box.x0, 1 - box.y1, box.width, box.height),
    )
