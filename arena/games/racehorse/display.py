"""Racehorse as text for people, and their typing as actions."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.games.racehorse.cards import BIDS, ORDER, SUIT_NAMES
from arena.games.racehorse.scoring import trick_winner
from arena.games.racehorse.shapes import HandRecord, Move

_BID_NAMES = {level: name for name, level in BIDS.items()}
_SYMBOLS = str.maketrans("♣♦♥♠", "cdhs", " ")
_SHORT = {"p": "pass", "s": "smudge", "5": "smudge"}


def read_action(typed: str) -> str:
    text = typed.lower().translate(_SYMBOLS).replace("10", "t")
    if text.upper()[::-1] in ORDER:
        return text[::-1]
    return _SHORT.get(text, text)


def show_game(records: Sequence[HandRecord], names: Sequence[str]) -> str:
    return "\n\n".join(
        f"Hand {number}\n{show_hand(record, names)}" for number, record in enumerate(records, 1)
    )


def show_hand(record: HandRecord, names: Sequence[str]) -> str:
    width = max(map(len, names))
    lines = [
        f"  {names[seat]:<{width}}  {' '.join(sorted(cards, key=ORDER.__getitem__))}"
        + ("  (dealer)" if seat == record["dealer"] else "")
        for seat, cards in enumerate(record["cards"])
    ]
    pitcher, bid, plays = names[record["pitcher"]], _BID_NAMES[record["bid"]], record["plays"]
    lines.append(f"  Bids: {_moves(record['bids'], names)}")
    lines.append(f"  {pitcher} pitches {SUIT_NAMES[record['trump']]} for {bid}.")
    tricks = [plays[first : first + len(names)] for first in range(0, len(plays), len(names))]
    lines += _tricks(tricks, record["trump"], names)
    points = ", ".join(
        f"{point.title()} {names[seat] if isinstance(seat, int) else 'nobody'}"
        for point, seat in record["points"].items()
    )
    lines.append(f"  Points: {points}")
    outcome = "makes" if record["made"] else "is set at"
    lines.append(f"  {pitcher} {outcome} {bid}. Payment: {_money(record['payoffs'], names)}")
    return "\n".join(lines)


def show_view(view: Mapping[str, Any], names: Sequence[str]) -> str:
    lines = [
        f"Hand {view['hand_number'] + 1}, dealt by {names[view['dealer']]}",
        f"  Balances: {_money(view['balances'], names)}",
        f"  Bids: {_moves(view['bids'], names) or 'none yet'}",
    ]
    if view["phase"] == "play":
        trump = SUIT_NAMES[view["trump"]] if view["trump"] else "the suit of the first card led"
        bid = _BID_NAMES[view["bid"]]
        lines.append(f"  Pitcher: {names[view['pitcher']]}, for {bid}. Trump: {trump}.")
        lines += _tricks(view["tricks"], view["trump"], names)
        lines.append(f"  On the table: {_moves(view['trick'], names) or 'nothing; you lead'}")
    lines.append(f"  Your cards: {' '.join(view['hand'])}")
    return "\n".join(lines)


def _tricks(tricks: Sequence[Sequence[Move]], trump: str, names: Sequence[str]) -> list[str]:
    return [
        f"  Trick {number}: {_moves(trick, names)} -> {names[trick_winner(trick, trump)]}"
        for number, trick in enumerate(tricks, 1)
    ]


def _moves(moves: Sequence[Move], names: Sequence[str]) -> str:
    return ", ".join(f"{names[seat]} {action}" for seat, action in moves)


def _money(amounts: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(f"{name} {amount:+}" for name, amount in zip(names, amounts, strict=True))
