"""A match's numbers and games as compact bytes."""

import struct
import zlib
from collections.abc import Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING

import msgpack

from arena.model.match import Played, Scoreline
from arena.model.printout import Span

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays


def pack_table(table: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(table)}i", *table)


def unpack_table(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}i", packed)


def pack_scoreline(line: Scoreline) -> tuple[bytes, bytes, bytes, bytes]:
    """The table, forfeits, scores and forfeited games, as the columns of `matches` hold them."""
    scores = [score for board in line.scores for score in board]
    return (
        pack_table(line.table),
        bytes(line.forfeited),
        struct.pack(f"<{len(scores)}d", *scores),
        b"".join(map(bytes, line.forfeited_games)),
    )


def unpack_scoreline(
    match: int, table: bytes, forfeited: bytes, scores: bytes, forfeited_games: bytes
) -> Scoreline:
    seats = len(forfeited)
    return Scoreline(
        match,
        unpack_table(table),
        tuple(map(bool, forfeited)),
        list(struct.iter_unpack(f"<{seats}d", scores)),
        list(struct.iter_unpack(f"{seats}B", forfeited_games)) if forfeited_games else (),
    )


def unpack_arrays(
    rows: list[tuple[bytes, ...]], bots: int, boards: int, seats: int
) -> "ScoreArrays":
    """Unpack many rows, each as `pack_scoreline` made it, at once, into NumPy arrays.

    It makes no Python object for each number, which keeps a large leaderboard quick.
    """
    import numpy as np  # Here, since most commands do not need it.

    from arena.ratings.arrays import ScoreArrays

    tables, forfeited, scores = (b"".join([row[column] for row in rows]) for column in range(3))
    by_board = np.frombuffer(scores, "<f8").reshape(-1, boards, seats)
    finite = np.isfinite(by_board).all(axis=(1, 2))  # Format 1 stored a game's NaN as a result.
    forfeited_games = None
    if any(row[3] for row in rows):
        counts = b"".join([row[3] or bytes(boards * seats) for row in rows])
        forfeited_games = np.frombuffer(counts, np.uint8).reshape(by_board.shape)[finite] > 0
    return ScoreArrays(
        bots,
        np.frombuffer(tables, "<i4").astype(np.int64).reshape(-1, seats)[finite],
        np.frombuffer(forfeited, np.bool_).reshape(-1, seats)[finite],
        by_board[finite],
        forfeited_games=forfeited_games,
    )


def pack_games(games: Sequence[Played]) -> bytes:
    return zlib.compress(msgpack.packb([_row(game) for game in games]))


def _row(game: Played) -> tuple[object, ...]:
    """The game's fields in order, without those at the end that it has no use for."""
    row = (game.leg, game.board, game.positions, game.payoffs, game.choices, game.opening)
    if game.transcript:
        return (*row, game.forfeited, game.played_out, game.transcript)
    return (*row, game.forfeited, game.played_out) if game.forfeited else row


def unpack_games(packed: bytes) -> list[Played]:
    return [Played(*row) for row in msgpack.unpackb(zlib.decompress(packed), use_list=False)]


def pack_spans(spans: Sequence[Span]) -> bytes:
    return zlib.compress(msgpack.packb(spans)) if spans else b""


def unpack_spans(packed: bytes) -> tuple[Span, ...]:
    rows = msgpack.unpackb(zlib.decompress(packed), use_list=False) if packed else ()
    return tuple(Span(*row) for row in rows)


def fingerprints(table: Sequence[int], games: Sequence[Played]) -> list[int]:
    """A 64-bit hash of each game, by which repeated games are told.

    Two games share one if the same bots, in the same seats, made the same moves and payoffs.
    """
    hashes = []
    for game in games:
        entrants = [table[position] for position in game.positions]
        facts = msgpack.packb([entrants, game.transcript or game.choices, game.payoffs])
        hashes.append(int.from_bytes(blake2b(facts, digest_size=8).digest(), signed=True))
    return hashes
