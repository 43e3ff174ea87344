"""The sentences that go with a table, to say what its figures do not."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.model.rows import Duel, GauntletResult, Leaderboard, Status
from arena.text import count
from arena.units import show_size

_REMEDY = (
    "Begin each board with a few random moves, such as --opening 4. A game program must instead"
    " vary its games by the seed."
)
_ENDINGS = {
    "decided": "",
    "one left": "One candidate is left: the others are surely not the best.",
    "within margin": "None beats the first by the margin of {margin:g}, so the first will do.",
    "repeats": "",
    "forfeits": "Forfeits ended it.",
    "disqualified": (
        "The bot that all were measured from is disqualified. The first leads the rest,"
        " but it would take more play to be sure that it is the best."
    ),
    "time": "The run stopped before all was decided.",
}


@dataclass(frozen=True)
class Notice:
    """Something to know about a table. As text, it is the fact and then the advice."""

    fact: str
    advice: str
    """What the organiser can do about it, at the command line."""

    def __str__(self) -> str:
        return f"{self.fact} {self.advice}"


def of_leaderboard(status: Status, leaderboard: Leaderboard) -> list[Notice]:
    """Every notice that goes with a leaderboard."""
    of_order = _partners(status, leaderboard) or _disputed_order(leaderboard)
    if status.partners == "mixed" and leaderboard.rank_by == "payoff":
        of_order = []  # The ratings mean nothing, so it is no news that they disagree.
    return _repeated_games(status) + of_order


def about_games(status: Status) -> list[str]:
    """A line that warns of repeated games, if too many repeat."""
    return [str(notice) for notice in _repeated_games(status)]


def undeclared_sides(tied_seats: Sequence[Sequence[int]]) -> Notice:
    """The notice for a game without sides, in which the seats of each of these groups tie."""
    groups = [" and ".join(map(str, group)) for group in tied_seats if len(group) > 1]
    return Notice(
        fact=f"Seats {', and seats '.join(groups)} always tie, so a bot's results depend on who"
        " sits with it.",
        advice=f"If they are partners, the game should declare sides = {tuple(tied_seats)}."
        " A new tournament then gives each bot a whole side. A game program has no sides, so make"
        " each team one seat there.",
    )


def _partners(status: Status, leaderboard: Leaderboard) -> list[Notice]:
    """A notice if different bots share their results, which ratings cannot tell apart."""
    by_rating = leaderboard.rank_by == "rating"
    remedy = "Rank this one with --rank-by payoff."
    if len(status.tied_seats) > 1:
        notice = undeclared_sides(status.tied_seats)
        return [Notice(notice.fact, f"{notice.advice} {remedy}") if by_rating else notice]
    if by_rating and (status.tied_seats or status.partners == "mixed"):
        who = "All seats" if status.tied_seats else "Mixed partners"
        return [Notice(f"{who} always tie, so the ratings cannot rank the bots.", advice=remedy)]
    return []


def _repeated_games(status: Status) -> list[Notice]:
    if not status.repeats:
        return []
    fact = (
        f"Only {status.distinct_games:,} of the {count(status.games, 'game')} are distinct."
        " The rest repeat them, so the figures look surer than they are."
    )
    return [Notice(fact, advice=_REMEDY)]


def _disputed_order(leaderboard: Leaderboard) -> list[Notice]:
    if leaderboard.disagreement is None:
        return []
    higher_rated, higher_paid = leaderboard.disagreement
    fact = (
        f"The orders disagree: {higher_rated} has the higher rating,"
        f" but {higher_paid} the higher payoff."
    )
    other_order = "payoff" if leaderboard.rank_by == "rating" else "rating"
    return [Notice(fact, advice=f"See --rank-by {other_order}.")]


def about_duel(duel: Duel) -> list[str]:
    """The lines below a duel's table: a forfeit, repeated games and void matches."""
    lines = [duel.forfeit] if duel.forfeit else []
    if duel.same_code:
        lines.append("A and B have the same files and parameters.")
    return lines + _about_boards(duel.repeats, duel.void)


def about_gauntlet(result: GauntletResult) -> list[str]:
    """The lines below a gauntlet's table: whom they played, who forfeited, and why it ended."""
    against = ", ".join(result.field) or f"{result.baseline} itself"
    opponents = f"They played {against}."
    if result.baseline:
        opponents += f" The baseline is {result.baseline}."
    lines = [opponents]
    lines += [f"{row.bot} {row.forfeit}" for row in result.candidates if row.forfeit]
    if twins := [row.bot for row in result.candidates if row.same_code]:
        yardstick = "the baseline" if result.baseline else "the first"
        lines.append(f"The same files and parameters as {yardstick}: {', '.join(twins)}.")
    if result.baseline_forfeit:
        lines.append(f"The baseline {result.baseline_forfeit}")
    if ending := _ENDINGS[result.ending]:
        lines.append(ending.format(margin=result.margin))
    return lines + _about_boards(any(row.repeats for row in result.candidates), result.void)


def _about_boards(repeats: bool, void: int) -> list[str]:
    lines = []
    if repeats:
        lines.append(f"Most games repeat earlier ones, so more would tell nothing. {_REMEDY}")
    if void:
        lines.append(f"Void, and not counted: {count(void, 'match')}.")
    return lines


def upload_too_large(limit: int) -> str:
    """The refusal of an upload over `limit` bytes, from the server or from `submit --server`."""
    return (
        f"It is too large: an upload may be {show_size(limit)} at most."
        " Leave out what the bot does not need."
    )
