"""A match's numbers and games as compact bytes."""

import struct
import zlib
from collections.abc import Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING

import msgpack

from arena.model.match import Played, Scoreline

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays


def pack_table(table: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(table)}i", *table)


def unpack_table(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}i", packed)


def pack_scoreline(line: Scoreline) -> tuple[bytes, bytes, bytes]:
    scores = [score for board in line.scores for score in board]
    return (
        pack_table(line.table),
        bytes(line.forfeited),
        struct.pack(f"<{len(scores)}d", *scores),
    )


def unpack_scoreline(match: int, table: bytes, forfeited: bytes, scores: bytes) -> Scoreline:
    seats = len(forfeited)
    return Scoreline(
        match,
        unpack_table(table),
        tuple(map(bool, forfeited)),
        list(struct.iter_unpack(f"<{seats}d", scores)),
    )


def unpack_arrays(
    rows: list[tuple[bytes, ...]], bots: int, boards: int, seats: int
) -> "ScoreArrays":
    """Many packed scorelines at once, with no Python object for each number."""
    import numpy as np  # Here, since most commands do not need it.

    from arena.ratings.arrays import ScoreArrays

    tables, forfeited, scores = (b"".join([row[column] for row in rows]) for column in range(3))
    by_board = np.frombuffer(scores, "<f8").reshape(-1, boards, seats)
    finite = np.isfinite(by_board).all(axis=(1, 2))  # Format 1 stored a game's NaN as a result.
    return ScoreArrays(
        bots,
        np.frombuffer(tables, "<i4").astype(np.int64).reshape(-1, seats)[finite],
        np.frombuffer(forfeited, np.bool_).reshape(-1, seats)[finite],
        by_board[finite],
    )


def pack_games(games: Sequence[Played]) -> bytes:
    rows = [(g.leg, g.board, g.positions, g.payoffs, g.choices, g.opening) for g in games]
    return zlib.compress(msgpack.packb(rows))


def unpack_games(packed: bytes) -> list[Played]:
    return [Played(*row) for row in msgpack.unpackb(zlib.decompress(packed), use_list=False)]


def fingerprints(table: Sequence[int], games: Sequence[Played]) -> list[int]:
    """Two games share one if the same bots, in the same seats, made the same moves and payoffs."""
    facts = ([[table[p] for p in game.positions], game.choices, game.payoffs] for game in games)
    digests = (blake2b(msgpack.packb(each), digest_size=8).digest() for each in facts)
    return [int.from_bytes(digest, signed=True) for digest in digests]
