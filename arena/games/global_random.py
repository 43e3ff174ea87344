"""Lends the global random generators to a library's game, which draws from no other."""

import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType

_NUMPY_SEEDS = 1 << 32  # NumPy's global generator takes a seed of 32 bits.
_lock = threading.RLock()  # The global generators are shared by all threads.


@contextmanager
def seeded_globally(seed: int, game_module: ModuleType) -> Iterator[None]:
    """Seed the module `random` for the block, and NumPy's generator if the game's module has it.

    Both are put back as they were when the block ends.
    """
    with _lock, ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        random.seed(seed)
        if "np" in vars(game_module):
            generator = game_module.np.random
            stack.callback(generator.set_state, generator.get_state())
            generator.seed(seed % _NUMPY_SEEDS)
        yield
