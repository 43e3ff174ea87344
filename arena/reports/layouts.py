"""Which columns each kind of result has, and how its figures are written."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from arena.model.faults import gist
from arena.model.rows import Duel, Fault, GameInfo, Meeting, Standing, Stats, Status, Submitted
from arena.reports.tables import Layout

UNKNOWN = "?"


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value, 2) + 0:+.2f}"


def interval(low: float | None, high: float | None) -> str:
    return "too few boards" if low is None or high is None else f"{signed(low)} to {signed(high)}"


def rank_range(row: Standing) -> str:
    if row.rank_low is None:
        return UNKNOWN
    return str(row.rank) if row.rank_low == row.rank_high else f"{row.rank_low}-{row.rank_high}"


def figure(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"


def _listing(
    kind: type[Any],
    rows: Sequence[Any],
    headers: Sequence[str],
    cells: Sequence[Sequence[object]],
    left: Sequence[int],
) -> Layout:
    return Layout(
        [asdict(row) for row in rows], [f.name for f in fields(kind)], headers, cells, left
    )


def _pairs(value: Any, cells: Mapping[str, object]) -> Layout:
    first, *rest = cells.items()
    return Layout(asdict(value), (), [str(cell) for cell in first], rest)


def leaderboard(rows: Sequence[Standing], unit: str) -> Layout:
    headers = ("Rank", "Could be", "Bot", "Rating", f"Per {unit}", "95% interval")
    cells = [
        (
            *(row.rank, rank_range(row), row.bot + (f"@{row.version}" if row.version > 1 else "")),
            *(f"{row.rating:.2f}", signed(row.payoff), interval(row.payoff_low, row.payoff_high)),
            *(row.boards, row.faults, row.forfeits),
        )
        for row in rows
    ]
    return _listing(Standing, rows, (*headers, "Boards", "Faults", "Forfeits"), cells, (2,))


def versus(meetings: Sequence[Meeting], names: Sequence[str]) -> Layout:
    leads = {(m.bot, m.opponent): signed(m.difference) for m in meetings}
    cells = [(bot, *(leads.get((bot, other), "") for other in names)) for bot in names]
    return _listing(Meeting, meetings, ("", *names), cells, (0,))


def bots(rows: Sequence[Submitted]) -> Layout:
    cells = [
        (r.bot, r.version, "active" if r.active else "retired", r.hash[:8], r.source, r.submitted)
        for r in rows
    ]
    headers = ("Bot", "Version", "State", "Hash", "Source", "Submitted")
    return _listing(Submitted, rows, headers, cells, (0, 2, 3, 4, 5))


def tournaments(rows: Sequence[Status]) -> Layout:
    cells = [
        (r.tournament, r.started, r.game, r.bots, f"{r.matches_done}/{r.matches_planned}", r.state)
        for r in rows
    ]
    headers = ("Tournament", "Started", "Game", "Bots", "Matches", "State")
    return _listing(Status, rows, headers, cells, (1, 2, 5))


def status(it: Status) -> Layout:
    cells: dict[str, object] = {"Tournament": it.tournament, "State": it.state}
    cells |= {"Game": f"{it.game}, {it.players} players", "Bots": it.bots, "Started": it.started}
    cells |= {"Matches done": it.matches_done, "Matches planned": it.matches_planned}
    cells |= {"Void": it.matches_void, "With fewer than two working bots": it.matches_short_handed}
    return _pairs(it, cells)


def faults(rows: Sequence[Fault], commands: Sequence[str]) -> Layout:
    cells = [
        (
            *(r.id, r.bot, r.kind, r.match, r.leg, r.board, "yes" * r.forfeit),
            *(gist(r.kind, r.detail), command),
        )
        for r, command in zip(rows, commands, strict=True)
    ]
    headers = ("Fault", "Bot", "Kind", "Match", "Leg", "Board", "Forfeit", "Detail", "Reproduce it")
    return _listing(Fault, rows, headers, cells, (0, 1, 2, 6, 7, 8))


def stats(it: Stats) -> Layout:
    cells: dict[str, object] = {"Bot": f"{it.bot}@{it.version}", "Matches": it.matches}
    cells["Moves"] = figure(it.moves)
    cells |= {f"Move time, {key} (ms)": figure(value) for key, value in it.move_ms.items()}
    cells |= {"Faults": sum(it.faults.values()), "Forfeits": it.forfeits}
    cells |= {f"Faults, {kind}": number for kind, number in it.faults.items()}
    cells |= {label[:1].upper() + label[1:]: figure(value) for label, value in it.figures.items()}
    return _pairs(it, cells)


def duel(it: Duel) -> Layout:
    cells: dict[str, object] = {"Verdict": it.verdict}
    cells[f"A minus B, per {it.unit}"] = signed(it.difference)
    cells |= {"Interval": interval(it.low, it.high), "Boards": it.boards}
    return _pairs(it, cells)


def games(rows: Sequence[GameInfo]) -> Layout:
    cells: list[Sequence[object]] = []
    for row in rows:
        players = "-".join(map(str, sorted({row.min_players, row.max_players})))
        cells.append((row.game, players, "", "", row.summary))
        for option in row.options:
            others = [choice for choice in option["choices"] if choice != option["default"]]
            values = ", ".join(map(str, (option["default"], *others)))
            cells.append(("", "", option["name"], values, option["help"]))
    headers = ("Game", "Players", "Rule", "Default, others", "")
    return _listing(GameInfo, rows, headers, cells, range(len(headers)))
