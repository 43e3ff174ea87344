"""The figures that `arena stats` shows of a Racehorse bot."""

from collections import Counter
from collections.abc import Mapping, Sequence

from arena.games.racehorse.cards import BIDS
from arena.games.racehorse.shapes import HandRecord


def tally(records: Sequence[HandRecord], players: int) -> list[Counter[str]]:
    """Count each seat's hands, bids, bids made and set, and payoffs as pitcher and as defender."""
    counts = [Counter(hands=len(records)) for _ in range(players)]
    for record in records:
        for seat in {seat for seat, bid in record["bids"] if bid != "pass"}:
            counts[seat]["bid"] += 1
        for seat, payoff in enumerate(record["payoffs"]):
            counts[seat]["pitching" if seat == record["pitcher"] else "defending"] += payoff
        outcome = "made" if record["made"] else "set"
        counts[record["pitcher"]][f"{outcome} {record['bid']}"] += 1
    return counts


def summarise(totals: Mapping[str, float]) -> dict[str, float | None]:
    """Return a bot's figures by label, from the sum of its tallies. None means no such hands."""

    def count(key: str) -> float:
        return totals.get(key, 0)

    def share(part: float, whole: float) -> float | None:
        return part / whole if whole else None

    hands = count("hands")
    figures = {"hands": hands, "bids, % of hands": share(100 * count("bid"), hands)}
    pitched = 0.0
    for name, level in BIDS.items():
        times_made = count(f"made {level}")
        times_set = count(f"set {level}")
        pitches = times_made + times_set
        pitched += pitches
        figures[f"pitches at {name}, % of hands"] = share(100 * pitches, hands)
        figures[f"makes {name}, %"] = share(100 * times_made, pitches)
        figures[f"is set at {name}, %"] = share(100 * times_set, pitches)
    figures["$ a hand as pitcher"] = share(count("pitching"), pitched)
    figures["$ a hand as defender"] = share(count("defending"), hands - pitched)
    return figures
