"""The `arena` command. It parses, calls the API, and prints."""

import atexit
import gc
import os
import signal
import sys

_INTERRUPTED = 130
"""The exit status that shells use for Ctrl-C."""


def main() -> None:
    if os.name != "posix":
        sys.exit("The arena runs on Linux and macOS. On Windows, use WSL.")
    # Being told to stop, or losing the terminal, is handled like Ctrl-C.
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) is not signal.SIG_IGN:  # nohup has SIGHUP ignored.
            signal.signal(stop_signal, signal.default_int_handler)
    # The statistics need no threads, and NumPy's idle ones would take CPU time from the bots.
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
        # The reader, such as `head`, has closed the pipe. Discard the rest of the output, or
        # Python would complain as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
