"""Waiting for a model is off a bot's clock, and a call that is open buys it nothing else."""

import pytest

from tests.gateway.tables import caller, calls_of, gateway_to, play
from tests.matches import kinds

TIGHT = {"move_time": 0.1, "bank": 0.2}
SPIN = """
began = time.process_time()
while time.process_time() < began + 0.6:
    pass
"""
BRIEF_CHILDREN = """
import signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So that their CPU time is added to nobody's.
for _ in range(60):
    done, working = os.pipe()
    if os.fork() == 0:
        while time.process_time() < 0.01:
            pass
        os._exit(0)
    os.close(working)
    os.read(done, 1)
"""


def test_waiting_for_a_model_is_not_charged(tmp_path, provider):
    provider.delay = 0.6
    result = play(tmp_path, gateway_to(provider, tmp_path), caller(), moves=1, **TIGHT)
    assert kinds(result) == []
    assert calls_of(result)[0].seconds >= 0.6


@pytest.mark.parametrize("work", [SPIN, BRIEF_CHILDREN], ids=["itself", "in brief children"])
def test_computing_beside_an_open_call_is_charged(tmp_path, provider, work):
    provider.delay = 1.0
    bot = caller(f"connection = send('Hello')\n{work}\nreturn 1")
    result = play(tmp_path, gateway_to(provider, tmp_path), bot, moves=1, **TIGHT)
    assert kinds(result) == ["timeout"]
    assert len(calls_of(result)) == 1


def test_a_call_left_open_excuses_no_later_move(tmp_path, provider):
    provider.delay = 1.0
    bot = caller("""
        if turn.view["left"] == 4:
            self.connection = send("Hello")
            time.sleep(0.05)
        else:
            time.sleep(0.8)
        return 1
    """)
    result = play(tmp_path, gateway_to(provider, tmp_path), bot, moves=2, **TIGHT)
    assert kinds(result) == ["timeout"]
