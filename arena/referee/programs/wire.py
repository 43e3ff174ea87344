"""What a game program's messages mean. docs/game-programs.md lists them."""

import re
from collections.abc import Mapping, Sequence

from arena.games.plain import MAX_SCORE
from arena.model.transcript import Answer, Commentary, Request
from arena.players.lines.environment import as_text
from arena.referee.programs.running_game import ProgramError, RunningGame
from arena.text import printable
from arena.units import MB, show_size

Scores = list[float]
"""By seat."""

_NEEDED_MESSAGES = ("NEXT_PLAYER_INPUT", "NEXT_PLAYER_INFO", "SCORES")
_MOST_REQUESTS = 100_000
_MOST_INPUT = 64 * MB
"""In one game, for all seats. All of it is stored."""
_MOST_COMMENTARY = 16 * MB
"""What comes after this in a game is not kept. It voids nothing, since it may quote the bots."""
_MOST_LINES_ASKED = 10_000
_MOST_MILLISECONDS = 3_600_000
_LONGEST_FAIL = 4000
_COLOUR_MARK = re.compile("¤[A-Z]+¤|§[A-Z]+§")
"""CodinGame's games put a remark in red as ¤RED¤text§RED§."""
_SVG = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<svg\b")


class Wire:
    """The arena's side of one game's conversation with its program."""

    def __init__(self, game: RunningGame, players: int) -> None:
        self._game = game
        self._players = players
        self._wants_times = False
        """Whether it has sent MONITORING."""
        self._requests = 0
        self._input_size = 0
        self._commentary_size = 0
        self._last_ignored = ""
        """The name of the latest message that means nothing to the arena."""

    def begin(self, seed: int, rules: Mapping[str, object]) -> None:
        settings = [f"{name}={as_text(value)}" for name, value in rules.items()]
        self._game.ask("INIT", [str(self._players), f"seed={seed}", *settings])

    def pass_on(self, answer: Answer | None, seconds: float) -> None:
        """Give the program a bot's answer, which took `seconds`. None is a failure to answer."""
        if answer is None:
            self._game.ask("SET_PLAYER_TIMEOUT", [])
        elif self._wants_times:
            self._game.ask("SET_PLAYER_OUTPUT", [str(int(seconds * 1000)), *answer])
        else:
            self._game.ask("SET_PLAYER_OUTPUT", answer)

    def next_request(self, commentary: Commentary) -> Request | Scores:
        """Read up to the next request, or the scores. `commentary` gets what is for spectators."""
        text = ""
        while True:
            name, lines = self._game.receive()
            match name:
                case "NEXT_PLAYER_INPUT":
                    text += "".join(f"{line}\n" for line in lines)
                case "NEXT_PLAYER_INFO":
                    return self._request(text, lines)
                case "SCORES":
                    return self._scores(lines)
                case "FAIL":
                    reason = printable("\n  ".join(lines)[:_LONGEST_FAIL]).strip()
                    raise ProgramError(f"failed: {reason or 'it gave no reason.'}")
                case "MONITORING":
                    self._wants_times = True
                case "SUMMARY" | "TOOLTIP" | "VIEW":
                    self._add_commentary(name, lines, commentary)
                case _:
                    self._last_ignored = name

    def mistyped_name(self) -> str:
        """A sentence for an error, if the program seems to have misspelt a message's name.

        It is empty unless the last message that was ignored is nearly one that every game needs.
        """
        from difflib import get_close_matches  # Not at the top: every worker would wait for it.

        near = get_close_matches(self._last_ignored.upper(), _NEEDED_MESSAGES, n=1, cutoff=0.8)
        if not near:
            return ""
        return f" Its message {self._last_ignored} was ignored. Did it mean {near[0]}?"

    def _request(self, text: str, lines: Sequence[str]) -> Request:
        try:
            seat, lines_due, milliseconds = map(int, lines)
        except ValueError:
            raise _wrong(
                "NEXT_PLAYER_INFO", lines, "three lines, each a whole number: seat, lines and time"
            ) from None
        for what, value, most in (
            ("a seat", seat, self._players - 1),
            ("a number of lines", lines_due, _MOST_LINES_ASKED),
            ("milliseconds", milliseconds, _MOST_MILLISECONDS),
        ):
            if not 0 <= value <= most:
                raise _wrong("NEXT_PLAYER_INFO", lines, f"{what} from 0 to {most:,}")
        self._requests += 1
        self._input_size += len(text)
        if self._requests > _MOST_REQUESTS:
            raise ProgramError(f"made {_MOST_REQUESTS:,} requests in one game, and had not ended.")
        if self._input_size > _MOST_INPUT:
            raise ProgramError(f"sent the bots more than {show_size(_MOST_INPUT)} in one game.")
        return Request(seat=seat, input=text, lines=lines_due, milliseconds=milliseconds)

    def _scores(self, lines: Sequence[str]) -> Scores:
        seats = range(self._players)
        try:
            by_seat = {int(seat): float(score) for seat, score in map(str.split, lines)}
        except ValueError:
            by_seat = {}
        is_complete = len(lines) == self._players and by_seat.keys() == set(seats)
        if not is_complete:
            raise _wrong("SCORES", lines, f"a line `seat score` for each of {self._players} seats")
        if not all(abs(score) < MAX_SCORE for score in by_seat.values()):
            raise _wrong("SCORES", lines, f"finite scores, of a size below {MAX_SCORE:g}")
        return [by_seat[seat] for seat in seats]

    def _add_commentary(self, name: str, lines: Sequence[str], commentary: Commentary) -> None:
        if name == "VIEW" and not _SVG.match("".join(lines[:3])):
            return  # It is for a viewer of the game's own.
        self._commentary_size += sum(map(len, lines)) + len(lines)
        if self._commentary_size > _MOST_COMMENTARY:
            return
        if name == "VIEW":
            commentary.picture = "\n".join(lines).strip()
            return
        lines = [_COLOUR_MARK.sub("", line) for line in lines]
        if name == "SUMMARY":
            commentary.remarks += [(None, line) for line in lines if line.strip()]
        else:
            seats = {str(seat): seat for seat in range(self._players)}
            for text, seat in zip(lines[::2], lines[1::2], strict=False):
                commentary.remarks.append((seats.get(seat.strip()), text))


def _wrong(name: str, lines: Sequence[str], due: str) -> ProgramError:
    sent = printable(" / ".join(lines)[:200])
    return ProgramError(f"sent {name} with {sent!r}, but that message needs {due}.")
