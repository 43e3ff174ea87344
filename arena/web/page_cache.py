"""Keeps the public pages that were asked for last. They are the same for every reader."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

from werkzeug.http import generate_etag

from arena.units import MB

_MOST_BYTES = 16 * MB


class CachedPage(NamedTuple):
    body: bytes
    etag: str


class PageCache:
    """Pages by key. When it is full, the one unused for longest goes. Any thread may use it."""

    def __init__(self, most_bytes: int | None = None) -> None:
        self._most_bytes = most_bytes or _MOST_BYTES
        self._pages: OrderedDict[Hashable, CachedPage] = OrderedDict()
        self._bytes = 0
        self._basis: Hashable = None
        self._lock = threading.Lock()
        self._making: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        """By key: the lock that is held while that page is looked for, and made."""

    def get(
        self, basis: Hashable, key: Hashable, make: Callable[[], str], *, shared: bool = True
    ) -> CachedPage:
        """The page with that key, from `make` unless it is kept.

        `basis` is what every page depends on. When it changes, all the pages are dropped. Readers
        who want the same page at once wait for one of them to make it, unless it is not `shared`.
        """
        if not shared:
            return self._kept_or_made(basis, key, make)
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            return self._kept_or_made(basis, key, make)

    def _kept_or_made(self, basis: Hashable, key: Hashable, make: Callable[[], str]) -> CachedPage:
        with self._lock:
            if basis != self._basis:
                self._basis = basis
                self._pages.clear()
                self._bytes = 0
            if key in self._pages:
                self._pages.move_to_end(key)
                return self._pages[key]
        body = make().encode(errors="replace")
        page = CachedPage(body, generate_etag(body))
        with self._lock:
            if basis == self._basis and key not in self._pages:
                self._pages[key] = page
                self._bytes += len(body)
            while self._bytes > self._most_bytes:
                _, dropped = self._pages.popitem(last=False)
                self._bytes -= len(dropped.body)
        return page
