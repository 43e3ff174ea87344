"""Which copies a Dask worker keeps."""

from arena.bots.program import prepare
from arena.pools.cache import BotCache
from arena.sandbox.bubblewrap import Isolation, Sandbox


def test_the_last_used_are_kept_and_so_is_any_in_play(tmp_path):
    cache = BotCache(tmp_path)
    folders = {}

    def use(number):
        digest = cache.copies.put([("bot.py", b"# %d" % number)])
        with cache.using([digest], keep=3):
            folders[digest] = prepare(cache.copies, digest, Sandbox(Isolation.NONE)).folder
            cache.problems[digest] = ("a run", "a problem")
        return digest

    in_play, favourite = use(0), use(1)
    with cache.using([in_play], keep=3):
        for number in range(2, 12):
            use(1)
            newest = use(number)
        assert cache.copies.holds(in_play)
    kept = {path.name for path in tmp_path.iterdir()}
    assert kept == cache.problems.keys() == {in_play, favourite, newest}
    assert {digest for digest, folder in folders.items() if folder.exists()} == kept
