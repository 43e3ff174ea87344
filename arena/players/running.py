"""A bot's process and its channel, started and stopped together."""

import random
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from arena.bots.manifest import Transport
from arena.bots.program import Program
from arena.errors import ArenaError
from arena.model.faults import FaultError, FaultKind
from arena.model.limits import Caps
from arena.players.answers import check_answer, check_hello, offers_batches
from arena.players.channel import Channel, Received, SocketChannel, StdioChannel
from arena.players.either_channel import EitherChannel
from arena.players.last_words import cause_of_ending
from arena.players.lines.channel import LineChannel
from arena.players.network_advice import network_advice
from arena.sandbox.bubblewrap import Sandbox
from arena.sandbox.meter import Usage, open_meter
from arena.sandbox.output import last_lines
from arena.sandbox.process import Process
from arena.units import show_size
from protocol.codec import MAX_ANSWER_BYTES, Message

if TYPE_CHECKING:
    from arena.gateway.door import Door

_LAST_WORDS_MS = 100
"""How long to wait for a message that a bot sent just before it ended."""
_BUBBLEWRAPS_TASKS = 2
_BETWEEN_READINGS_IN_A_CALL = (0.05, 0.15)
"""In seconds. It is long, so that tables which wait cost little, and random, so that no bot can
keep in step with it."""
_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|out of memory|Cannot allocate memory")


class RunningBot:
    """A live bot with no clock. It checks the bot's messages, and explains how it ended."""

    def __init__(
        self,
        program: Program,
        sandbox: Sandbox,
        caps: Caps,
        foreground: bool = False,
        variables: Mapping[str, str] | None = None,
        answer_bytes: int = MAX_ANSWER_BYTES,
        door: "Door | None" = None,
    ) -> None:
        """With a `door`, it can call models. Call the door's `finish` once it has been stopped."""
        self.door = door
        self._has_network = not sandbox.active
        self.caps = caps
        self.stopped = self.takes_batches = False
        self._is_line_bot = program.transport is Transport.LINES
        self.greeted = self._is_line_bot
        """Whether it has said hello, or need not."""
        self._owed: set[int] = set()
        """The ids of questions that have cost a strike, and whose answers may yet come."""
        self.process = process = Process(sandbox, caps, foreground)
        self.channel = _open_channel(program.transport, process, answer_bytes)
        try:
            variables = {**self.channel.variables, **(variables or {})}
            if door:
                variables |= door.open(process.open_loopback())
            process.start(
                program.run,
                program.folder,
                variables,
                self.channel.pipes,
                is_agent=program.is_agent,
            )
        except BaseException:
            self.stop()
            raise
        self.channel.opened()
        io_threads = [*self.channel.io_threads, process.output.thread_id]
        if door:
            io_threads.append(door.thread_id)
        self.meter = open_meter(process.pid, io_threads)

    def receive(self, milliseconds: int) -> Received | None:
        """The bot's next message, if one comes in time. Raises FaultError if it has ended."""
        received = self.channel.receive(milliseconds)
        if received is None and self._is_gone():
            received = self.channel.receive(_LAST_WORDS_MS)
            if received is None and self._is_gone():
                raise self._post_mortem()
        if self._owed and isinstance(received, dict):
            number = received.get("id")
            if type(number) is int and number in self._owed:
                self._owed.remove(number)
                return None
        return received

    def _is_gone(self) -> bool:
        """Whether it has ended, or can no longer answer."""
        if self.process.exit_code() is not None:
            return True
        # One that has lost its connection and still runs may be on its way to a proper exit.
        return self.channel.breakage() is not None and not self.meter.is_running()

    def is_asleep(self) -> bool:
        """Whether it is doing nothing, and is not waiting for the arena either."""
        return not self.meter.is_running() and not self.channel.is_ready()

    def time_waited_for_models(self) -> float:
        """The real seconds so far, which are not on its clock."""
        return self.door.tab.waited() if self.door else 0.0

    def wait_for_model(self) -> None:
        """If it is waiting for a model, wait with it until its next reading is due.

        Raises GatewayError if one of its calls has failed through no fault of its own.
        """
        if self.door:
            self.door.check()
            self.door.tab.wait_for_model(random.uniform(*_BETWEEN_READINGS_IN_A_CALL))

    def accept_hello(self, received: Received) -> None:
        """Take its first message. Raises FaultError unless that is a sound hello."""
        try:
            check_hello(received)
        except FaultError as fault:
            raise self._with_network_advice(fault) from None
        self.greeted = True
        self.takes_batches = offers_batches(received)

    def accept(self, received: Received, question: Message) -> Message:
        """Return `received` if it is a sound answer to `question`. Raises FaultError if not."""
        try:
            return check_answer(received, question)
        except FaultError as fault:
            if not isinstance(received, dict) or received.get("id") != question["id"]:
                # If the real answer follows, `receive` drops it, so one slip costs one strike.
                self._owed.add(question["id"])
            raise self._with_network_advice(fault) from None

    def _with_network_advice(self, fault: FaultError) -> FaultError:
        """The fault for an error that it has reported, with a last line if it lacked a network."""
        advice = self._network_advice(fault.detail)
        return FaultError(fault.kind, f"{fault.detail.rstrip()}\n{advice}") if advice else fault

    def _network_advice(self, error_text: str) -> str:
        return "" if self._has_network else network_advice(error_text, self.door is not None)

    def excess(self, usage: Usage) -> FaultError | None:
        """The fault, if it has more memory or threads than it may."""
        caps = self.caps
        if self.meter.exceeds(usage, caps.memory):
            return FaultError(FaultKind.MEMORY, f"It passed its limit of {show_size(caps.memory)}.")
        if usage.tasks > caps.tasks + _BUBBLEWRAPS_TASKS:
            return FaultError(
                FaultKind.MEMORY, f"It passed its limit of {caps.tasks} threads in all."
            )
        if self.channel.is_flooded():
            return FaultError(
                FaultKind.MEMORY, "It filled its socket with a message that never ends."
            )
        return None

    def stop(self) -> None:
        if not self.stopped:
            self.stopped = True
            self.process.kill()
            self.channel.close()
            if self.door:
                self.door.close()

    def _post_mortem(self) -> FaultError:
        """Why a bot whose process or connection has ended is at fault, in a beginner's terms."""
        breakage = self.channel.breakage() if self.process.exit_code() is None else None
        self.stop()
        tail = last_lines(self.process.output.data())
        if not (self.process.foreground or self.process.output.began()):
            raise ArenaError(f"A bot's sandbox could not be set up.{tail}")
        if breakage:
            return FaultError(FaultKind.CRASH, breakage, output_tail=tail)
        if _OUT_OF_MEMORY.search(tail):
            limit = show_size(self.caps.memory)
            return FaultError(
                FaultKind.MEMORY, f"It ran out of memory: the limit is {limit}.", output_tail=tail
            )
        when = "" if self.greeted else " before it said hello"
        text = f"It {self.process.ending()}{when}."
        cause = cause_of_ending(tail, self._is_line_bot) or self._network_advice(tail)
        if not cause and not self.greeted and self.process.exit_code() == 0:
            cause = (
                "A bot that uses the Python SDK must end by calling run(MyBot). Any other must"
                " begin by saying hello."
            )
        return FaultError(FaultKind.CRASH, f"{text} {cause}".strip(), output_tail=tail)


def _open_channel(transport: Transport, process: Process, answer_bytes: int) -> Channel:
    if transport is Transport.LINES:
        return LineChannel(answer_bytes)
    if transport is Transport.STDIO:
        return StdioChannel(answer_bytes)
    socket = SocketChannel(process.sockets, process.sockets_inside, answer_bytes)
    if transport is Transport.ZEROMQ:
        return socket
    return EitherChannel(socket, StdioChannel(answer_bytes), log=process.open_log())
