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
"""[a][b]: how far the bot in place a is ahead of the one in place b."""

WIDE, NARROW = 9.6, 3.5
"""In inches. A phone gets a drawing of its own, since a shrunken one cannot be read."""

_INK, _MUTED, _FAINT, _GAIN, _LOSS = "#1d2521", "#5d6862", "#e3e6e1", "#1a6a8a", "#b8501e"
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
    svg: str
    width: int
    height: int
    """In CSS pixels, as `width` is."""
    box: tuple[float, float, float, float]
    """The axes' left, top, width and height, as shares of the picture."""


@contextmanager
def style() -> Iterator[None]:
    """Draw within this. It sets aside the user's matplotlibrc, and restores it afterwards."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def payoffs(profiles: Sequence[Profile], unit: str, width: float) -> Plot:
    pitch = 0.3 if len(profiles) <= 20 else 0.18
    axes = _axes(width, 0.8 + pitch * len(profiles))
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
    rated = [profile for profile in profiles if profile.ratings]
    named, others = rated[: len(_LINES)], rated[len(_LINES) :]
    axes = _axes(width, 4.2 if width == WIDE else 3 + 0.1 * len(named))
    axes.add_collection(
        LineCollection([np.array(it.ratings) for it in others], colors="#c3c9c4", linewidths=0.6)
    )
    lines = [
        axes.plot(*zip(*it.ratings, strict=True), color=colour, marker="o", markevery=[-1], ms=4)[0]
        for it, colour in zip(named, _LINES, strict=False)
    ]
    _frame_ratings(axes, rated, 8 if width == WIDE else 4)
    axes.set_ylabel("Rating")
    axes.figure.legend(
        lines,
        [_label(it.standing.bot, width) for it in named],
        loc="outside right upper" if width == WIDE else "outside lower center",
        ncols=1 if width == WIDE else 2,
        frameon=False,
        handlelength=1,
        columnspacing=1,
    )
    return _finish(axes)


def heat_map(names: Sequence[str], leads: Leads, unit: str, width: float) -> Plot:
    size, wide = len(names), width == WIDE
    named, figured = size <= (40 if wide else 14), size <= (12 if wide else 4)
    axes = _axes(width, min(8.6, 2 + 0.45 * size) if wide else min(4.2, 2.2 + 0.25 * size))
    grid = np.array(leads, dtype=float)
    gaps = abs(grid[np.isfinite(grid)])
    # One hopeless bot would otherwise leave every other cell pale.
    reach = float(min(np.quantile(gaps, 0.9), 3 * np.median(gaps)) or gaps.max()) or 1
    image = axes.imshow(grid, _HEAT, vmin=-reach, vmax=reach, interpolation="none", aspect="auto")
    if named:
        labels = [_label(name, NARROW if size > 3 else width) for name in names]
        upright = wide and size * max(map(len, labels)) < 85
        axes.set_xticks(range(size), labels, rotation=0 if upright else 90)
        axes.set_yticks(range(size), [_label(name, width) for name in names])
        edges = np.arange(size + 1) - 0.5
        axes.hlines(edges, edges[0], edges[-1], colors="white", linewidth=1.5)
        axes.vlines(edges, edges[0], edges[-1], colors="white", linewidth=1.5)
    else:
        ticks = MaxNLocator(10 if wide else 5, steps=[1, 2, 5, 10]).tick_values(1, size)
        places = [1, *(int(tick) for tick in ticks if 1 < tick <= size)]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([place - 1 for place in places], [str(place) for place in places])
        axes.set_ylabel("Place on the leaderboard")
    axes.tick_params(labeltop=True, labelbottom=False, labelcolor=_INK)
    for y, x in np.argwhere(np.isfinite(grid)) if figured else ():
        colour = "white" if abs(grid[y, x]) > 0.7 * reach else _INK
        axes.text(x, y, signed(grid[y, x]), ha="center", va="center", color=colour, size=8 + wide)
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
    """By bot's number, on common axes. They share a figure, as making one costs more than this."""
    rated = [profile for profile in profiles if profile.ratings]
    if not rated:
        return {}
    axes = _small_axes()
    [line] = axes.plot([], [], color=_GAIN, marker="o", markevery=[-1], markersize=4)
    _frame_ratings(axes, rated, 4)
    plots = {}
    for profile in rated:
        line.set_data(*zip(*profile.ratings, strict=True))
        plots[profile.number] = _finish(axes)
    return plots


def version_ratings(profiles: Sequence[Profile]) -> dict[int, Plot]:
    return _across_versions(profiles, lambda row: (row.rating, None, None))


def version_payoffs(profiles: Sequence[Profile]) -> dict[int, Plot]:
    return _across_versions(profiles, lambda row: (row.payoff, row.payoff_low, row.payoff_high))


def _across_versions(
    profiles: Sequence[Profile], measure: Callable[[Standing], tuple[float | None, ...]]
) -> dict[int, Plot]:
    """By bot's number. `measure` gives a version's figure, and the ends of its interval."""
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
        hollow.set_data(*points[[row.provisional for row in rows], :2].T)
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


def move_times(profiles: Sequence[Profile], limit: float) -> dict[int, Plot]:
    """Histograms by bot's number, on a common logarithmic axis."""
    timed = [profile for profile in profiles if profile.move_times]
    if not timed:
        return {}
    every = [limit, *(seconds for profile in timed for seconds in profile.move_times)]
    low, high = math.floor(math.log10(min(every))), math.log10(max(every)) + 0.3
    edges = np.linspace(low, high, 41)
    axes = _small_axes()
    bars = axes.stairs(np.zeros(len(edges) - 1), edges, fill=True, color=_GAIN)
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
    last = max(profile.ratings[-1][0] for profile in rated)
    # Every rating climbs from zero at first. To show all of that would flatten the rest.
    later = [rating for it in rated for _, rating in it.ratings[len(it.ratings) // 20 :]]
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
    """Shortened in the middle, since similar names tend to differ at their ends."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = 13 if width == WIDE else 6
    return name if len(name) <= 2 * half + 1 else f"{name[:half]}…{name[-half:]}"


def _finish(axes: Axes) -> Plot:
    figure, text = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = text.getvalue()
    width, height = (round(inches * 96) for inches in figure.get_size_inches())
    box = axes.get_position()
    # An XML declaration may not follow the comment that each file of the report begins with.
    return Plot(
        svg[svg.index("<svg") :], width, height, (box.x0, 1 - box.y1, box.width, box.height)
    )
