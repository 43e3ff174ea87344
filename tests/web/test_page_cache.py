"""The cache of public pages."""

import threading
from concurrent.futures import ThreadPoolExecutor

from arena.web.page_cache import PageCache


def test_readers_who_want_one_page_at_once_make_it_once_and_hold_up_no_other():
    cache, made = PageCache(), []
    is_being_made, may_finish = threading.Event(), threading.Event()

    def make():
        made.append(1)
        is_being_made.set()
        may_finish.wait()
        return "slow"

    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(cache.get, "basis", "slow", make) for _ in range(4)]
        is_being_made.wait()
        assert cache.get("basis", "quick", lambda: "quick").body == b"quick"
        may_finish.set()
    assert ([reader.result().body for reader in readers], made) == ([b"slow"] * 4, [1])
