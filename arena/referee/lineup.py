"""Gets the bots of one match ready to be started."""

from arena.bots.host import Host
from arena.bots.program import Program
from arena.errors import BotError
from arena.model.match import MatchSpec
from arena.sandbox.traces import load_into_cache

MOST_OUTPUT = 512 * 1024
"""The bytes that are kept of a bot's output in a leg, however often it was started."""


def line_up(spec: MatchSpec, host: Host) -> list[Program | str]:
    """By position: the bot, or why it cannot be built or run here."""
    by_digest = {digest: _program_or_problem(host, digest) for digest in dict.fromkeys(spec.bots)}
    if host.sandbox.active and not spec.in_process:
        for program in by_digest.values():
            if isinstance(program, Program):
                load_into_cache(program.folder)
    return [by_digest[digest] for digest in spec.bots]


def _program_or_problem(host: Host, digest: str) -> Program | str:
    try:
        return host.program(digest)
    except BotError as error:
        return str(error)
