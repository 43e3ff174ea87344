"""Which columns each kind of result has, and how its figures are written."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from arena.model.faults import gist
from arena.model.rows import (
    Author,
    Candidate,
    Duel,
    Fault,
    GameInfo,
    GauntletResult,
    Log,
    Meeting,
    Standing,
    Stats,
    Status,
    Submitted,
)
from arena.reports.tables import Layout
from arena.scheduling.plan import show_params

UNKNOWN = "?"


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value, 2) + 0:+.2f}"


def interval(low: float | None, high: float | None, why_none: str | None = None) -> str:
    if low is None or high is None:
        return why_none or "too few boards"
    return f"{signed(low)} to {signed(high)}"


def versioned(bot: str, version: int) -> str:
    return bot if version < 2 or bot.endswith(f"@{version}") else f"{bot}@{version}"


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
            *(row.rank, rank_range(row), versioned(row.bot, row.version) + _mark(row)),
            *(f"{row.rating:.2f}", signed(row.payoff)),
            interval(row.payoff_low, row.payoff_high, row.no_interval),
            *(row.boards, row.faults, row.forfeits),
        )
        for row in rows
    ]
    layout = _listing(Standing, rows, (*headers, "Boards", "Faults", "Forfeits"), cells, (2,))
    if any(row.author for row in rows):
        return layout
    return replace(layout, keys=[key for key in layout.keys if key not in ("author", "id")])


def _mark(row: Standing) -> str:
    return " (provisional)" if row.provisional and row.current else "" if row.current else " (old)"


def versus(meetings: Sequence[Meeting], bots: Sequence[str], opponents: Sequence[str]) -> Layout:
    """A grid. An asterisk marks a lead of which the row's bot, or the column's, forfeited some."""
    forfeits = {frozenset((m.bot, m.opponent)) for m in meetings if m.forfeits}
    leads = {
        (m.bot, m.opponent): signed(m.difference)
        + "*" * (frozenset((m.bot, m.opponent)) in forfeits)
        + ("" if m.low is None or m.high is None else f" ±{(m.high - m.low) / 2:.2f}")
        for m in meetings
    }
    cells = [(bot, *(leads.get((bot, other), "") for other in opponents)) for bot in bots]
    return _listing(Meeting, meetings, ("", *opponents), cells, (0,))


def bots(rows: Sequence[Submitted]) -> Layout:
    cells = [
        (
            *(r.bot, r.version),
            "disqualified" if r.disqualified else "active" if r.active else "retired",
            *(r.hash[:8], f"{r.source} {show_params(r.params)}".rstrip(), r.submitted),
        )
        for r in rows
    ]
    headers = ("Bot", "Version", "State", "Hash", "Source", "Submitted")
    return _listing(Submitted, rows, headers, cells, (0, 2, 3, 4, 5))


def authors(rows: Sequence[Author]) -> Layout:
    cells = [
        (r.author or "", r.id or "", r.alias, r.bot or "no entry", r.version or "", _brief(r.error))
        for r in rows
    ]
    headers = ("Author", "Id", "Alias", "Bot", "Version", "Last refusal")
    return _listing(Author, rows, headers, cells, (0, 1, 2, 3, 5))


def submissions(rows: Sequence[Mapping[str, Any]]) -> Layout:
    keys = ("author", "bot", "version", "new", "error")
    cells = [
        (
            *(r["author"] or "", r["bot"] or r["given"], r["version"] or ""),
            f"refused: {_brief(r['error'])}" if r["error"] else "new" if r["new"] else "unchanged",
        )
        for r in rows
    ]
    return Layout(rows, keys, ("Author", "Bot", "Version", "Outcome"), cells, (0, 1, 3))


def _brief(error: str | None) -> str:
    return textwrap.shorten(error or "", 120, placeholder=" ...")


def tournaments(rows: Sequence[Status]) -> Layout:
    cells = [
        (
            *(r.tournament, r.started, r.kind, r.game, r.bots),
            *(f"{r.matches_done}/{r.matches_planned}", r.state, r.title),
        )
        for r in rows
    ]
    headers = ("Tournament", "Started", "Kind", "Game", "Bots", "Matches", "State", "Title")
    return _listing(Status, rows, headers, cells, (1, 2, 3, 6, 7))


def status(it: Status) -> Layout:
    cells: dict[str, object] = {"Tournament": it.tournament}
    cells |= {"Title": it.title} if it.title else {}
    cells |= {"Kind": it.kind, "State": it.state}
    cells |= {"Game": f"{it.game}, {it.players} players", "Bots": it.bots, "Started": it.started}
    cells |= {"Matches done": it.matches_done, "Matches planned": it.matches_planned}
    cells |= {"Void": it.matches_void, "With fewer than two working bots": it.matches_short_handed}
    cells |= {"Games": it.games, "Distinct games": it.distinct_games}
    return _pairs(it, cells)


def log_text(legs: Sequence[Log]) -> str:
    return "\n".join(f"--- match {it.match}, leg {it.leg} ---\n{it.output.rstrip()}" for it in legs)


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
    cells: dict[str, object] = {
        "Bot": it.bot if "@" in it.bot else f"{it.bot}@{it.version}",
        "Matches": it.matches,
    }
    cells["Moves"] = figure(it.moves)
    cells |= {f"Move time, {key} (ms)": figure(value) for key, value in it.move_ms.items()}
    cells["Start time, a leg (ms)"] = figure(it.start_ms)
    cells["Real time, a match (ms)"] = figure(it.elapsed_ms)
    cells |= {"Faults": sum(it.faults.values()), "Forfeits": it.forfeits}
    cells |= {f"Faults, {kind}": number for kind, number in it.faults.items()}
    cells |= {label[:1].upper() + label[1:]: figure(value) for label, value in it.figures.items()}
    return _pairs(it, cells)


def duel(it: Duel) -> Layout:
    cells: dict[str, object] = {"Verdict": it.verdict}
    cells[f"A minus B, per {it.unit}"] = signed(it.difference)
    cells["Interval"] = interval(it.low, it.high, "games repeat" if it.repeats else None)
    cells |= {"Against": ", ".join(it.field) or "each other", "Boards": it.boards}
    cells |= {"Void matches": it.void} if it.void else {}
    return _pairs(it, cells)


def gauntlet(it: GauntletResult) -> Layout:
    rivals = it.field if len(it.field) > 1 else ()
    cells = [
        (
            f"{versioned(row.bot, row.version)} {show_params(row.params)}".rstrip(),
            *(row.verdict, signed(row.payoff), signed(row.difference), _gap(row, place, it)),
            *(row.boards, row.forfeits, *(signed(row.against[rival]) for rival in rivals)),
        )
        for place, row in enumerate(it.candidates)
    ]
    headers = (
        *("Bot", "Verdict", f"Per {it.unit}", "Minus baseline" if it.baseline else "Minus leader"),
        *("Interval", "Boards", "Forfeits", *(f"Over {rival}" for rival in rivals)),
    )
    return _listing(Candidate, it.candidates, headers, cells, (0, 1))


def _gap(row: Candidate, place: int, it: GauntletResult) -> str:
    if place == 0 and not it.baseline:
        return ""
    return interval(row.low, row.high, "forfeits" * row.forfeits or "games repeat" * row.repeats)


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
