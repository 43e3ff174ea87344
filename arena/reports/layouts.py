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
_HASH_SHOWN = 8
_LONGEST_REFUSAL = 120
"""Both in characters, as a table shows them."""


def signed(value: float | None) -> str:
    """A payoff with its sign and two decimals, such as "+1.50"."""
    return UNKNOWN if value is None else f"{value:+z.2f}"  # `z` turns -0.00 into +0.00.


def interval(low: float | None, high: float | None, why_none: str | None = None) -> str:
    """An interval, such as "-0.20 to +1.50", or else the reason why there is none."""
    if low is None or high is None:
        return why_none or "too few boards"
    return f"{signed(low)} to {signed(high)}"


def versioned(bot: str, version: int) -> str:
    """The bot's name, followed from its second version on by "@" and the version."""
    return bot if version < 2 or bot.endswith(f"@{version}") else f"{bot}@{version}"


def rank_range(row: Standing) -> str:
    """The ranks that the bot could truly have, such as "2-4"."""
    if row.rank_low is None:
        return UNKNOWN
    return str(row.rank) if row.rank_low == row.rank_high else f"{row.rank_low}-{row.rank_high}"


def figure(value: float | None) -> str:
    """A number with its thousands marked, and with two decimals unless it is whole."""
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"


def _listing(
    row_type: type[Any],
    rows: Sequence[Any],
    headers: Sequence[str],
    cells: Sequence[Sequence[object]],
    left: Sequence[int],
) -> Layout:
    """A table with a line for each of `rows`, which are dataclasses of `row_type`."""
    return Layout(
        data=[asdict(row) for row in rows],
        keys=[field.name for field in fields(row_type)],
        headers=headers,
        cells=cells,
        left=left,
    )


def _labelled_values(result: Any, cells: Mapping[str, object]) -> Layout:
    """One dataclass as two columns, of labels and of values. The first pair is the heading."""
    first, *rest = cells.items()
    return Layout(data=asdict(result), keys=(), headers=[str(cell) for cell in first], cells=rest)


def leaderboard(rows: Sequence[Standing], unit: str) -> Layout:
    """The leaderboard. Its CSV has columns for the author only if some bot has one."""
    headers = ["Rank", "Could be", "Bot", "Rating", f"Per {unit}", "95% interval"]
    headers += ["Boards", "Faults", "Forfeits"]
    cells = [
        (
            row.rank,
            rank_range(row),
            versioned(row.bot, row.version) + _mark(row),
            f"{row.rating:.2f}",
            signed(row.payoff),
            interval(row.payoff_low, row.payoff_high, row.no_interval),
            row.boards,
            row.faults,
            row.forfeits,
        )
        for row in rows
    ]
    layout = _with_calls(_listing(Standing, rows, headers, cells, left=(2,)), rows)
    if any(row.author for row in rows):
        return layout
    return replace(layout, keys=[key for key in layout.keys if key not in ("author", "id")])


def _with_calls(layout: Layout, rows: Sequence[Standing | Candidate]) -> Layout:
    """The table with columns for the calls to models, if any of its bots has made one."""
    if not any(row.calls for row in rows):
        return layout
    cells = [
        (*line, figure(row.calls), figure(row.input_tokens + row.output_tokens))
        for line, row in zip(layout.cells, rows, strict=True)
    ]
    return replace(layout, headers=[*layout.headers, "Calls", "Tokens"], cells=cells)


def _mark(row: Standing) -> str:
    if not row.current:
        return " (old)"
    return " (provisional)" if row.provisional else ""


def versus(meetings: Sequence[Meeting], bots: Sequence[str], opponents: Sequence[str]) -> Layout:
    """A grid of each bot's lead over each opponent.

    An asterisk marks a lead that includes boards which either of the two forfeited.
    """
    pairs_with_forfeits = {
        frozenset((meeting.bot, meeting.opponent)) for meeting in meetings if meeting.forfeits
    }
    leads = {}
    for meeting in meetings:
        lead = signed(meeting.difference)
        if frozenset((meeting.bot, meeting.opponent)) in pairs_with_forfeits:
            lead += "*"
        if meeting.low is not None and meeting.high is not None:
            lead += f" ±{(meeting.high - meeting.low) / 2:.2f}"
        leads[meeting.bot, meeting.opponent] = lead
    cells = [(bot, *(leads.get((bot, opponent), "") for opponent in opponents)) for bot in bots]
    return _listing(Meeting, meetings, ("", *opponents), cells, left=(0,))


def bots(rows: Sequence[Submitted]) -> Layout:
    headers = ("Bot", "Version", "State", "Hash", "Source", "Submitted")
    cells = [
        (
            row.bot,
            row.version,
            _bot_state(row),
            row.hash[:_HASH_SHOWN],
            f"{row.source} {show_params(row.params)}".rstrip(),
            row.submitted,
        )
        for row in rows
    ]
    return _listing(Submitted, rows, headers, cells, left=(0, 2, 3, 4, 5))


def _bot_state(row: Submitted) -> str:
    if row.disqualified:
        return "disqualified"
    return "active" if row.active else "retired"


def authors(rows: Sequence[Author]) -> Layout:
    headers = ["Author", "Id", "Alias", "Bot", "Version", "Last refusal"]
    cells = [
        [
            row.author or "",
            row.id or "",
            row.alias,
            row.bot or "no entry",
            row.version or "",
            _brief(row.error),
        ]
        for row in rows
    ]
    if any(row.members not in ((), (row.author,)) for row in rows):
        headers.append("Members")
        for row, line in zip(rows, cells, strict=True):
            line.append(", ".join(row.members))
    return _listing(Author, rows, headers, cells, left=(0, 1, 2, 3, *range(5, len(headers))))


def submissions(rows: Sequence[Mapping[str, Any]]) -> Layout:
    """What became of each bot that was given to `submit`."""
    cells = [
        (row["author"] or "", row["bot"] or row["given"], row["version"] or "", _outcome(row))
        for row in rows
    ]
    return Layout(
        data=rows,
        keys=("author", "bot", "version", "new", "error"),
        headers=("Author", "Bot", "Version", "Outcome"),
        cells=cells,
        left=(0, 1, 3),
    )


def _outcome(submission: Mapping[str, Any]) -> str:
    if submission["error"]:
        return f"refused: {_brief(submission['error'])}"
    return "new" if submission["new"] else "unchanged"


def _brief(error: str | None) -> str:
    return textwrap.shorten(error or "", _LONGEST_REFUSAL, placeholder=" ...")


def tournaments(rows: Sequence[Status]) -> Layout:
    headers = ("Tournament", "Started", "Kind", "Game", "Bots", "Matches", "State", "Title")
    cells = [
        (
            row.tournament,
            row.started,
            row.kind,
            row.game,
            row.bots,
            f"{row.matches_done}/{row.matches_planned}",
            row.state,
            row.title,
        )
        for row in rows
    ]
    return _listing(Status, rows, headers, cells, left=(1, 2, 3, 6, 7))


def status(row: Status) -> Layout:
    cells: dict[str, object] = {"Tournament": row.tournament}
    if row.title:
        cells["Title"] = row.title
    cells |= {
        "Kind": row.kind,
        "State": row.state,
        "Game": f"{row.game}, {row.players} players",
        **({"Partners": row.partners} if row.partners else {}),
        "Deals": row.deals,
        "A forfeit costs the": row.forfeit,
        "Bots": row.bots,
        "Started": row.started,
        "Matches done": row.matches_done,
        "Matches planned": row.matches_planned,
        "Void": row.matches_void,
        "With fewer than two working bots": row.matches_short_handed,
        "Games": row.games,
        "Distinct games": row.distinct_games,
    }
    return _labelled_values(row, cells)


def log_text(legs: Sequence[Log]) -> str:
    """What a bot printed, under a heading for each leg."""
    return "\n".join(
        f"--- match {log.match}, leg {log.leg} ---\n{log.output.rstrip()}" for log in legs
    )


def faults(rows: Sequence[Fault], commands: Sequence[str]) -> Layout:
    """The faults, each with the command that reproduces it."""
    headers = ("Fault", "Bot", "Kind", "Match", "Leg", "Board", "Forfeit", "Detail", "Reproduce it")
    cells = [
        (
            fault.id,
            fault.bot,
            fault.kind,
            fault.match,
            fault.leg,
            fault.board,
            "yes" if fault.forfeit else "",
            gist(fault.kind, fault.detail),
            command,
        )
        for fault, command in zip(rows, commands, strict=True)
    ]
    return _listing(Fault, rows, headers, cells, left=(0, 1, 2, 6, 7, 8))


def stats(row: Stats) -> Layout:
    cells: dict[str, object] = {
        "Bot": row.bot if "@" in row.bot else f"{row.bot}@{row.version}",
        "Matches": row.matches,
        "Moves": figure(row.moves),
    }
    for quantile, milliseconds in row.move_ms.items():
        cells[f"Move time, {quantile} (ms)"] = figure(milliseconds)
    cells["Start time charged, a leg (ms)"] = figure(row.start_charged_ms)
    cells["Real time to start, a leg (ms)"] = figure(row.start_ms)
    cells["Real time, a match (ms)"] = figure(row.elapsed_ms)
    if row.calls:
        cells["Calls to models"] = figure(row.calls)
        cells["Input tokens"] = figure(row.input_tokens)
        cells["Output tokens"] = figure(row.output_tokens)
        cells["Real time, a call (ms)"] = figure(row.call_ms)
    cells["Faults"] = sum(row.faults.values())
    cells["Forfeits"] = row.forfeits
    if row.forfeited_games:
        cells["Games forfeited"] = row.forfeited_games
    for kind, number in row.faults.items():
        cells[f"Faults, {kind}"] = number
    for label, value in row.figures.items():
        cells[label[:1].upper() + label[1:]] = figure(value)
    return _labelled_values(row, cells)


def duel(result: Duel) -> Layout:
    cells: dict[str, object] = {
        "Verdict": result.verdict,
        f"A minus B, per {result.unit}": signed(result.difference),
        "Interval": interval(result.low, result.high, "games repeat" if result.repeats else None),
        "Against": ", ".join(result.field) or "each other",
        "Boards": result.boards,
    }
    if result.void:
        cells["Void matches"] = result.void
    return _labelled_values(result, cells)


def gauntlet(result: GauntletResult) -> Layout:
    """The candidates, best first. A field of several rivals adds a column for each."""
    rivals = result.field if len(result.field) > 1 else ()
    headers = ["Bot", "Verdict", f"Per {result.unit}"]
    headers.append("Minus baseline" if result.baseline else "Minus leader")
    headers += ["Interval", "Boards", "Forfeits"]
    headers += [f"Over {rival}" for rival in rivals]
    cells = []
    for rank, row in enumerate(result.candidates, 1):
        # Without a baseline all are compared with the leader, so the leader has no interval.
        is_yardstick = rank == 1 and not result.baseline
        cells.append(
            (
                f"{versioned(row.bot, row.version)} {show_params(row.params)}".rstrip(),
                row.verdict,
                signed(row.payoff),
                signed(row.difference),
                "" if is_yardstick else interval(row.low, row.high, _why_no_interval(row)),
                row.boards,
                row.forfeits,
                *(signed(row.against[rival]) for rival in rivals),
            )
        )
    layout = _listing(Candidate, result.candidates, headers, cells, left=(0, 1))
    return _with_calls(layout, result.candidates)


def _why_no_interval(row: Candidate) -> str | None:
    if row.forfeits:
        return "forfeits"
    return "games repeat" if row.repeats else None


def games(rows: Sequence[GameInfo]) -> Layout:
    """A line for each game, and below it a line for each of its rules."""
    headers = ("Game", "Players", "Rule", "Default, others", "")
    cells: list[Sequence[object]] = []
    for row in rows:
        players = str(row.min_players)
        if row.max_players != row.min_players:
            players += f"-{row.max_players}"
        cells.append((row.game, players, "", "", row.summary))
        for option in row.options:
            others = [choice for choice in option["choices"] if choice != option["default"]]
            values = ", ".join(map(str, (option["default"], *others)))
            cells.append(("", "", option["name"], values, option["help"]))
    return _listing(GameInfo, rows, headers, cells, left=range(len(headers)))
