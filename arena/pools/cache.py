"""A Dask worker's copies of the bots: those used lately, and no more."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.bots.copies import BotCopies
from arena.sandbox import janitor


class BotCache:
    """The copies on one Dask worker, which all its tables and runs share."""

    def __init__(self, root: Path) -> None:
        self.copies = BotCopies(root)
        self.problems: dict[str, tuple[str, str]] = {}
        """By digest: the run in which a bot could not be built or run here, and why."""
        self._lock = threading.Lock()
        self._oldest_first: dict[str, None] = {}
        """The digests in the order of their last use: a dict that serves as an ordered set."""
        self._in_use: Counter[str] = Counter()

    @contextmanager
    def using(self, digests: Collection[str], keep: int) -> Iterator[None]:
        """Keep these bots while inside `with`. Afterwards, remove all but the `keep` last used."""
        with self._lock:
            self._in_use += Counter(digests)
        try:
            yield
        finally:
            with self._lock:
                self._in_use -= Counter(digests)
                for digest in digests:
                    self._oldest_first.pop(digest, None)
                    self._oldest_first[digest] = None
                self._evict(keep)

    def _evict(self, keep: int) -> None:
        for digest in list(self._oldest_first)[:-keep]:
            if digest not in self._in_use:
                del self._oldest_first[digest]
                self.problems.pop(digest, None)
                self.copies.remove(digest)
                BotCopies(janitor.working_folder()).remove(digest)
