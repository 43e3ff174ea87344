from contextlib import closing
from pathlib import Path

import psutil

from arena.pools.local import Worker
from arena.pools.pool import Cause
from arena.sandbox.janitor import MARK
from tests.matches import set_up, take_turns
from tests.processes import bots_of, bots_under, wait_for, workers_of
from tests.scripts import sdk_bot

STALLS_IN_A_FINALISER = """
def stall(self):
    open({marker!r}, "w").close()
    time.sleep(600)
def pass_gate():
    type("Litter", (), {{"__del__": stall}})()
"""


def test_sigterm_ends_a_worker_and_its_bots_even_where_exceptions_are_ignored(tmp_path, capfd):
    marker = tmp_path / "stalled"
    game = take_turns(1) + STALLS_IN_A_FINALISER.format(marker=str(marker))
    spec, host = set_up(tmp_path, sdk_bot("pass"), game=game, sandbox="off")
    with closing(Worker(host)) as worker:
        worker.send(spec)
        wait_for(marker.exists)
        [process] = workers_of(psutil.Process())
        [folder] = {Path(bot.environ()[MARK]).parent for bot in bots_of(process)}
        process.terminate()
        assert worker.receive().cause is Cause.LOST
    assert (bots_under(folder), folder.exists()) == ([], False)
    assert capfd.readouterr().err == ""
