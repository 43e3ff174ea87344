"""The arena's own children: each ends when its input closes, by itself or by force."""

import signal

import pytest

from arena.sandbox.child_process import ChildProcess

CHILD = """
import signal, sys, time
from arena.sandbox.child_process import end_when_input_closes

def main():
    manner = sys.argv[1]
    if manner != "never watches":
        cleans_up = manner == "cleans up"
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(3) if cleans_up else None)
        end_when_input_closes(signal.SIGTERM, grace=600 if cleans_up else 0, exit_code=4)
    while True:
        time.sleep(0.01)
"""


@pytest.mark.parametrize(
    ("manner", "kill_after", "exit_code"),
    [
        ("cleans up", None, 3),
        ("ignores the signal", None, 4),
        ("never watches", 0, -signal.SIGKILL),
    ],
)
def test_a_dismissed_child_ends(tmp_path, manner, kill_after, exit_code):
    (tmp_path / "child.py").write_text(CHILD)
    child = ChildProcess("child", [manner], variables={"PYTHONPATH": str(tmp_path)})
    assert child.exit_code() is None
    assert child.close(kill_after) == child.exit_code() == exit_code
