"""A process's temporary folder is removed, however early the process dies."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.processes import wait_for

DIES_AS_THE_FOLDER_APPEARS = """
import os
from arena.sandbox import janitor

def mkdir(*arguments, real=os.mkdir):
    real(*arguments)
    print(arguments[0], flush=True)
    os.kill(os.getpid(), 9)

os.mkdir = mkdir
janitor.folder()
"""


def test_the_folder_is_never_without_its_janitor():
    with tempfile.TemporaryDirectory() as root:
        command = [sys.executable, "-B", "-c", DIES_AS_THE_FOLDER_APPEARS]
        environment = {**os.environ, "TMPDIR": root}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == -signal.SIGKILL and "arena-" in done.stdout
        wait_for(lambda: not Path(done.stdout.strip()).exists())
