"""The `arena` command. It parses, calls the API, and prints."""

import atexit
import gc
import os
import signal
import sys

_INTERRUPTED = 130


def main() -> None:
    if os.name != "posix":
        sys.exit("The arena runs on Linux and macOS. On Windows, use WSL.")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # As nohup leaves SIGHUP.
            signal.signal(number, signal.default_int_handler)
    # The statistics need no threads, and NumPy's would spin on the cores of the tables.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # Searching the libraries for garbage, as they load and at exit, would slow every command.
        gc.disable()
        from arena.cli.app import run

        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
        sys.exit(run())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
