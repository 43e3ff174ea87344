"""Shows Racehorse to people as text, and reads the actions that they type."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games.racehorse.cards import BIDS, ORDER, SUIT_NAMES
from arena.games.racehorse.scoring import trick_winner
from arena.games.racehorse.shapes import HandRecord, Move

_BID_NAMES = {level: name for name, level in BIDS.items()}
_SUIT_LETTERS = str.maketrans("♣♦♥♠", "cdhs", " ")
_ABBREVIATIONS = {"p": "pass", "s": "smudge", "5": "smudge"}


def read_action(typed: str) -> str:
    """Return the action that `typed` means, in lower case: "th" for "10h", "h10" or "10 ♥"."""
    text = typed.lower().translate(_SUIT_LETTERS).replace("10", "t")
    backwards = text[::-1]
    if backwards.upper() in ORDER:  # The suit was typed first.
        return backwards
    return _ABBREVIATIONS.get(text, text)


def show_game(records: Sequence[HandRecord], names: Sequence[str]) -> str:
    return "\n\n".join(
        f"Hand {number}\n{show_hand(record, names)}" for number, record in enumerate(records, 1)
    )


def show_hand(record: HandRecord, names: Sequence[str]) -> str:
    """Return a finished hand as text: its deal, bids, tricks, points and payment."""
    width = max(map(len, names))
    lines = []
    for seat, cards in enumerate(record["cards"]):
        dealt = " ".join(sorted(cards, key=ORDER.__getitem__))
        mark = "  (dealer)" if seat == record["dealer"] else ""
        lines.append(f"  {names[seat]:<{width}}  {dealt}{mark}")
    pitcher = names[record["pitcher"]]
    bid = _BID_NAMES[record["bid"]]
    plays = record["plays"]
    lines.append(f"  Bids: {_show_moves(record['bids'], names)}")
    lines.append(f"  {pitcher} pitches {SUIT_NAMES[record['trump']]} for {bid}.")
    tricks = [plays[first : first + len(names)] for first in range(0, len(plays), len(names))]
    lines += _trick_lines(tricks, record["trump"], names)
    points = ", ".join(
        f"{point.title()} {names[seat] if isinstance(seat, int) else 'nobody'}"
        for point, seat in record["points"].items()
    )
    lines.append(f"  Points: {points}")
    outcome = "makes" if record["made"] else "is set at"
    lines.append(f"  {pitcher} {outcome} {bid}. Payment: {_show_payoffs(record['payoffs'], names)}")
    return "\n".join(lines)


def show_view(view: Mapping[str, Any], names: Sequence[str]) -> str:
    lines = [
        f"Hand {view['hand_number'] + 1}, dealt by {names[view['dealer']]}",
        f"  Balances: {_show_payoffs(view['balances'], names)}",
        f"  Bids: {_show_moves(view['bids'], names) or 'none yet'}",
    ]
    if view["phase"] == "play":
        trump = SUIT_NAMES[view["trump"]] if view["trump"] else "the suit of the first card led"
        bid = _BID_NAMES[view["bid"]]
        lines.append(f"  Pitcher: {names[view['pitcher']]}, for {bid}. Trump: {trump}.")
        lines += _trick_lines(view["tricks"], view["trump"], names)
        lines.append(f"  On the table: {_show_moves(view['trick'], names) or 'nothing; you lead'}")
    lines.append(f"  Your cards: {' '.join(view['hand'])}")
    return "\n".join(lines)


def _trick_lines(tricks: Sequence[Sequence[Move]], trump: str, names: Sequence[str]) -> list[str]:
    return [
        f"  Trick {number}: {_show_moves(trick, names)} -> {names[trick_winner(trick, trump)]}"
        for number, trick in enumerate(tricks, 1)
    ]


def _show_moves(moves: Sequence[Move], names: Sequence[str]) -> str:
    return ", ".join(f"{names[seat]} {action}" for seat, action in moves)


def _show_payoffs(payoffs: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(f"{name} {payoff:+}" for name, payoff in zip(names, payoffs, strict=True))
