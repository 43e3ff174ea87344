"""A game program's process for one game: its messages in and out, within bounds on time and size.

Each message is a header, `[[NAME] k]`, and then k lines.
"""

import re
import time
from collections.abc import Callable, Sequence

from arena.bots.program import Program
from arena.errors import ArenaError
from arena.model.limits import GAME_CAPS
from arena.players.clock import Pulse, Stopwatch, patience
from arena.players.lines.pipes import LinePipes
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.machine import taking_turns
from arena.sandbox.meter import open_meter
from arena.sandbox.output import last_lines
from arena.sandbox.process import Process
from arena.text import printable
from arena.units import MB, show_duration, show_size

_HEADER = re.compile(rb"\s*\[\[(\w{1,80})\] ([0-9]{1,9})\]\s*")
_JAVA_FRAMES = re.compile(rb"^((?:\tat .*\n){3})(?:\tat .*\n)+", re.MULTILINE)
"""A long run of a stack trace's frames, which would hide its cause. The first three are kept."""
_LOOK_EVERY = 0.02
_UNTIMED = 0.5
"""The seconds of each turn before its clock is started, and between readings of its memory.

Reading the meter of a JVM, with its many threads, would otherwise slow every game.
"""
_MOST_BYTES_A_TURN = 8 * MB
"""What it may print between two requests."""
_MOST_BYTES_A_GAME = 256 * MB
_TIME_TO_END = 1.0
"""How long a program that has closed its output gets to end, so that its exit status is known."""


class ProgramError(ArenaError):
    """A game program has failed, which makes its match void."""

    def __init__(self, text: str, last_mover: int | None = None) -> None:
        """`last_mover` is the position of the bot whose answer it was last given."""
        super().__init__(text)
        self.last_mover = last_mover


class RunningGame:
    """A live game program. Its methods raise ProgramError with a text to follow its name."""

    def __init__(
        self,
        program: Program,
        sandbox: Sandbox,
        cores: int,
        seconds_a_turn: float,
        meanwhile: Callable[[], None],
    ) -> None:
        """Start the program. `meanwhile` is called now and then while it is waited for.

        It has `seconds_a_turn` to reach each request, and is charged for them as a bot would be.
        """
        self._cores = cores
        self._seconds_a_turn = seconds_a_turn
        self._meanwhile = meanwhile
        self._pulse = Pulse()
        self._watch: Stopwatch | None = None
        """Times this turn, once it has been looked at."""
        self._turn_began = self._memory_read_at = time.monotonic()
        self._next_look = self._turn_began + _LOOK_EVERY
        self._bytes_before_turn = 0
        self._has_sent_a_message = False
        self._stray_lines: list[bytes] = []
        """The last lines that it printed before its first message, as a runtime's warnings are."""
        self._is_stopped = False
        self._process = Process(sandbox, GAME_CAPS)
        self._pipes = LinePipes()
        try:
            with taking_turns():
                self._process.start(program.run, program.folder, pipes=self._pipes.its_ends)
        except BaseException:
            self.close()
            raise
        self._pipes.opened()
        self._meter = open_meter(self._process.pid, [self._process.output.thread_id])

    def ask(self, name: str, lines: Sequence[str]) -> None:
        """Send a message and then GET_GAME_INFO, which begins the program's next turn."""
        parts = [f"[[{name}] {len(lines)}]", *lines, "[[GET_GAME_INFO] 0]\n"]
        self._pipes.write("\n".join(parts).encode())
        self._watch = None
        self._turn_began = time.monotonic()
        self._bytes_before_turn = self._pipes.bytes_read
        if self._pipes.bytes_read > _MOST_BYTES_A_GAME:
            raise ProgramError(f"printed more than {show_size(_MOST_BYTES_A_GAME)} in one game.")

    def receive(self) -> tuple[str, list[str]]:
        """The name and the lines of its next message."""
        name, length = self._header()
        self._await_lines(length)
        take = self._pipes.lines.popleft
        return name, [take().decode(errors="replace") for _ in range(length)]

    def _header(self) -> tuple[str, int]:
        while True:
            self._await_lines(1)
            line = self._pipes.lines.popleft()
            if header := _HEADER.fullmatch(line):
                self._has_sent_a_message = True
                return header[1].decode(), int(header[2])
            if not self._has_sent_a_message:
                self._stray_lines = [*self._stray_lines[-9:], line[:300]]
            elif line.strip():
                raise ProgramError(
                    f"printed {printable(line[:200].decode(errors='replace'))!r} where a header"
                    " such as [[SCORES] 2] was due. Check the number of lines in the header before"
                    " it, and send any other output to standard error."
                )

    def _await_lines(self, number: int) -> None:
        pipes = self._pipes
        while len(pipes.lines) < number:
            if pipes.has_ended and pipes.unfinished_line:  # Its very last line needs no newline.
                pipes.lines.append(bytes(pipes.unfinished_line))
                pipes.unfinished_line.clear()
                continue
            if pipes.has_ended:
                raise self._explain_ending()
            pipes.move(_LOOK_EVERY * 1000)
            if pipes.bytes_read - self._bytes_before_turn > _MOST_BYTES_A_TURN:
                raise ProgramError(
                    f"printed more than {show_size(_MOST_BYTES_A_TURN)} without asking a bot."
                )
            if time.monotonic() > self._next_look:
                self._look()

    def _look(self) -> None:
        """Check the program's time and memory if that is due, and have the bots checked too."""
        self._meanwhile()
        now = time.monotonic()
        if now > self._memory_read_at + _UNTIMED:
            self._memory_read_at = now
            if self._meter.exceeds(self._meter.usage(), GAME_CAPS.memory):
                raise ProgramError(f"used more than {show_size(GAME_CAPS.memory)} of memory.")
        if now > self._turn_began + _UNTIMED:
            self._check_time()
        self._next_look = time.monotonic() + _LOOK_EVERY

    def _check_time(self) -> None:
        allowed = self._seconds_a_turn
        if self._watch is None:
            self._watch = Stopwatch(self._meter, self._pulse, self._cores, self._meter.usage().cpu)
        elif self._watch.read(
            asleep=not self._meter.is_running(), answered=False
        ) > allowed or self._watch.elapsed > patience(allowed):
            cause = "Look for a loop that never ends, or raise start_time."
            if self._stray_lines and not self._has_sent_a_message:
                cause = "None of the lines that it printed was a header, such as [[SCORES] 2]."
            elif self._watch.timing.cpu < allowed / 2:
                cause = (
                    "It was idle. It may be waiting for more than it was sent, a header may promise"
                    " more lines than follow, or its output may need a flush."
                )
            raise ProgramError(
                f"sent neither a request nor the scores within {show_duration(allowed)}. {cause}"
            )

    def _explain_ending(self) -> ProgramError:
        if self._process.wait(_TIME_TO_END) is None:
            return ProgramError("closed its output before it had sent the scores.")
        return ProgramError(f"{self._process.ending()} before it had sent the scores.")

    def last_words(self) -> str:
        """The end of what it printed off the wire, as a paragraph. Call it after `close`."""
        stray = b"".join(line + b"\n" for line in self._stray_lines)
        return last_lines(_JAVA_FRAMES.sub(rb"\1", stray + self._process.output.data()), lines=25)

    def close(self) -> None:
        if not self._is_stopped:
            self._is_stopped = True
            self._process.kill()
            self._pipes.close()
