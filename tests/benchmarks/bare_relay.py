"""Play a game program's game by relaying lines, with no sandbox and no clock.

It is the least that any arena must do, and so the yardstick for ours.

    python tests/benchmarks/bare_relay.py ./orchard ./boss "python3 starters/starter.py"
"""

import contextlib
import os
import re
import shlex
import subprocess
import sys

HEADER = re.compile(rb"\[\[(\w+)\] ?(\d+)\]")


class Bot:
    """A bot's process. It may print for ever and never read, so a write to it never waits."""

    def __init__(self, process):
        self.process = process
        os.set_blocking(process.stdin.fileno(), False)

    def tell(self, lines):
        """Send lines. A bot that lets a whole pipe fill up is not reading, and loses the rest."""
        with contextlib.suppress(BlockingIOError, BrokenPipeError):
            os.write(self.process.stdin.fileno(), b"".join(lines))

    def answer(self, count):
        """Return the next lines that the bot prints, or None if it ends first."""
        lines = [self.process.stdout.readline() for _ in range(count)]
        return lines if all(line.endswith(b"\n") for line in lines) else None


@contextlib.contextmanager
def running(command, cwd):
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=cwd, stdin=pipe, stdout=pipe) as process:
        try:
            yield process
        finally:
            process.kill()


def play(program_command, bot_commands, *, seed=0, rules=None, cwd=None, transcript=None):
    """Play one game, and return the score of each seat. A bot that ends counts as timed out.

    If `transcript` is a list, each message is added to it as (direction, name, lines), where
    ">" is to the program and "<" is from it.
    """
    with contextlib.ExitStack() as processes:
        program = processes.enter_context(running(program_command, cwd))
        bots = [Bot(processes.enter_context(running(command, cwd))) for command in bot_commands]

        def send(name, lines=()):
            if transcript is not None:
                transcript.append((">", name, list(lines)))
            message = f"[[{name}] {len(lines)}]\n".encode() + b"".join(lines)
            with contextlib.suppress(BrokenPipeError):  # It may have sent SCORES and gone.
                os.write(program.stdin.fileno(), message)

        def receive():
            line = program.stdout.readline()
            header = HEADER.match(line)
            if header is None:
                raise RuntimeError(f"Expected a header from the game program, but read {line!r}.")
            name = header[1].decode()
            lines = [program.stdout.readline() for _ in range(int(header[2]))]
            if transcript is not None:
                transcript.append(("<", name, lines))
            return name, lines

        settings = [f"{key}={value}" for key, value in {"seed": seed, **(rules or {})}.items()]
        send("INIT", [f"{line}\n".encode() for line in [len(bots), *settings]])
        send("GET_GAME_INFO")
        bot_input, time_used = [], []
        while True:
            name, lines = receive()
            if name == "MONITORING":
                time_used = [b"0\n"]
            elif name == "NEXT_PLAYER_INPUT":
                bot_input = lines
            elif name == "NEXT_PLAYER_INFO":
                bot = bots[int(lines[0])]
                bot.tell(bot_input)
                answer = bot.answer(count=int(lines[1]))
                if answer is None:
                    send("SET_PLAYER_TIMEOUT")
                else:
                    send("SET_PLAYER_OUTPUT", time_used + answer)
                send("GET_GAME_INFO")
            elif name == "SCORES":
                scores = dict(map(int, line.split()[:2]) for line in lines)
                return [scores[seat] for seat in range(len(bots))]
            elif name == "FAIL":
                raise RuntimeError(b"".join(lines).decode())


if __name__ == "__main__":
    program_command, *bot_commands = map(shlex.split, sys.argv[1:])
    print(*play(program_command, bot_commands))
