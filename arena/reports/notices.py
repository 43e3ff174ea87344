"""The sentences that go with a table, to say what its figures do not."""

from arena.model.rows import Duel, GauntletResult, Leaderboard, Status
from arena.text import count
from arena.units import show_size

_REMEDY = "Begin each board with a few random moves, such as --opening 4."
_ENDINGS = {
    "decided": "",
    "one left": "One candidate is left: the others are surely not the best.",
    "within margin": "None beats the first by the margin of {margin:g}, so the first will do.",
    "repeats": "",
    "forfeits": "Forfeits ended it.",
    "time": "Time ran out before all was decided.",
}


def about_games(it: Status) -> list[str]:
    if not it.repeats:
        return []
    return [
        f"Only {it.distinct_games:,} of the {count(it.games, 'game')} are distinct. The rest repeat"
        f" them, so the figures look surer than they are. {_REMEDY}"
    ]


def about_order(it: Leaderboard) -> list[str]:
    if it.disagreement is None:
        return []
    rated, earning = it.disagreement
    other = "payoff" if it.rank_by == "rating" else "rating"
    return [
        f"The orders disagree: {rated} has the higher rating, but {earning} the higher payoff."
        f" See --rank-by {other}."
    ]


def about_duel(it: Duel) -> list[str]:
    return ([it.forfeit] if it.forfeit else []) + _about_boards(it.repeats, it.void)


def about_gauntlet(it: GauntletResult) -> list[str]:
    against = ", ".join(it.field) or f"{it.baseline} itself"
    lines = [f"They played {against}." + f" The baseline is {it.baseline}." * bool(it.baseline)]
    lines += [f"{row.bot} {row.forfeit}" for row in it.candidates if row.forfeit]
    if it.baseline_forfeit:
        lines.append(f"The baseline {it.baseline_forfeit}")
    lines.append(_ENDINGS[it.ending].format(margin=it.margin))
    lines += _about_boards(any(row.repeats for row in it.candidates), it.void)
    return [line for line in lines if line]


def _about_boards(repeats: bool, void: int) -> list[str]:
    lines = []
    if repeats:
        lines.append(f"Most games repeat earlier ones, so more would tell nothing. {_REMEDY}")
    if void:
        lines.append(f"Void, through no fault of a bot, and not counted: {count(void, 'match')}.")
    return lines


def upload_too_large(limit: int) -> str:
    """The refusal of an upload over `limit` bytes, from the server or from `submit --server`."""
    return (
        f"It is too large: an upload may be {show_size(limit)} at most."
        " Leave out what the bot does not need."
    )
