"""A small NumPy network that uses `act_batch`, against the same one asked a move at a time."""

import statistics

from arena.pools.cores import claim_cores, pin
from tests.benchmarks.tables import decision_rate, show_ratios, trivial_table

BOARDS = 50
REPEATS = 3
NETWORK = """
import numpy as np
from arena.games.racehorse import BIDS, DECK
from protocol import Bot, run

INDEX = {action: index for index, action in enumerate((*DECK, "pass", *BIDS))}
SIZES = (2 * len(INDEX), 256, 256, len(INDEX))
rng = np.random.default_rng(0)
LAYERS = [rng.normal(0, 0.1, shape).astype(np.float32) for shape in zip(SIZES, SIZES[1:])]

class Player(Bot):
    @classmethod
    def act_batch(cls, bots, turns):
        values = np.zeros((len(turns), SIZES[0]), np.float32)
        ones = []
        for row, turn in enumerate(turns):
            first = row * SIZES[0]
            ones += [first + INDEX[card] for card in turn.view["hand"]]
            ones += [first + len(INDEX) + INDEX[card] for _, card in turn.view["trick"]]
        values.put(ones, 1)
        for weights in LAYERS:
            values = np.tanh(values @ weights)
        return [
            max(turn.legal, key=lambda action: scores[INDEX[action]])
            for turn, scores in zip(turns, values.tolist())
        ]
"""

if __name__ == "__main__":
    claims = claim_cores(1)
    pin(claims)
    tables = [trivial_table(BOARDS, legs=1, batch=batch, player=NETWORK) for batch in (True, False)]
    runs = [[decision_rate(*table) for table in tables] for _ in range(REPEATS)]
    batched, single = zip(*runs, strict=True)
    print(f"batched {statistics.median(batched):,.0f}/s, not {statistics.median(single):,.0f}/s")
    print(show_ratios(batched, single))
