"""OpenSpiel's own Monte Carlo tree search, for its games of perfect information."""

from typing import Any

import pyspiel

from arena.games import catalog
from arena.games.openspiel import OpenSpielGame
from protocol import Bot, Start, Turn, run

# The search looks at its clock only between rollouts, so leave room for a long last one.
SHARE_OF_MOVE_TIME = 0.4
MAX_MEMORY_MB = 200


class Mcts(Bot):
    def start(self, start: Start) -> None:
        game = None
        if start.game.startswith("openspiel:"):
            game = catalog.find(start.game)(start.players, start.rules)
        if not (isinstance(game, OpenSpielGame) and game.perfect):
            raise ValueError(
                "mcts plays only OpenSpiel's games of perfect information, such as"
                f" openspiel:connect_four. It cannot play {start.game}."
            )
        self.spiel = game.spiel
        self.state = game.spiel.new_initial_state()

    def act(self, turn: Turn) -> Any:
        for action in turn.view["history"][len(self.state.history()) :]:
            self.state.apply_action(action)
        search = pyspiel.MCTSBot(
            self.spiel,
            pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=self.rng.getrandbits(31)),
            uct_c=self.spiel.max_utility() - self.spiel.min_utility(),
            max_simulations=0,  # Ignored when there is a clock.
            max_memory_mb=MAX_MEMORY_MB,
            solve=True,
            seed=self.rng.getrandbits(31),
            verbose=False,
            max_wall_clock_time=SHARE_OF_MOVE_TIME * max(turn.move_ms, 1) / 1000,
        )
        # Not search.step(), which crashes if a busy machine left no time to try any move.
        root = search.mcts_search(self.state)
        if not root.children:
            return turn.legal[0]
        return turn.legal[turn.view["legal_ids"].index(root.best_child().action)]


if __name__ == "__main__":
    run(Mcts, batch=True)
