"""The `arena` command. It parses, calls the API, and prints."""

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
    try:
        from arena.cli.app import run

        sys.exit(run())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
