"""A game's optional rules, and how the values that people give for them are read."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from arena.errors import suggest

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class GameError(ValueError):
    """A game cannot be found, set up or played as asked. The text says why."""


class Option(NamedTuple):
    """A rule that the organiser may set, with `--rule NAME=VALUE`.

    Attributes:
        name: The rule's key in `Game.rules`.
        default: Its value when none is given. A given value is converted to the type of this one.
        help: What the rule does, for `arena games`.
        choices: The only values allowed. If it is empty, `minimum` and `maximum` apply instead.
        minimum: The lowest value allowed, or None for no limit.
        maximum: The highest value allowed, or None for no limit.
    """

    name: str
    default: bool | int | float | str
    help: str = ""
    choices: tuple[bool | int | float | str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None

    def read(self, given: object) -> Any:
        """Return `given` as a value of this option, or raise GameError if it is not allowed."""
        kind = type(self.default)
        text = str(given).strip()
        value: Any
        try:
            value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
            raise GameError(f"The rule {self.name} must be {wanted}, not {given!r}.") from None
        if self.choices:
            by_text = {str(choice).lower(): choice for choice in self.choices}
            if str(value).lower() not in by_text:
                hint = suggest(text, map(str, self.choices))
                raise GameError(f"The rule {self.name} cannot be {given!r}. {hint}")
            return by_text[str(value).lower()]
        # Written with `not`, so that NaN is refused too.
        if self.minimum is not None and not value >= self.minimum:
            raise GameError(f"The rule {self.name} must be at least {self.minimum}, not {value}.")
        if self.maximum is not None and not value <= self.maximum:
            raise GameError(f"The rule {self.name} must be at most {self.maximum}, not {value}.")
        return value


def read_rules(options: Iterable[Option], given: Mapping[str, object]) -> dict[str, Any]:
    """Return every option's value by name: the given one, checked, or else its default."""
    known = {option.name: option for option in options}
    spellings = {loose_spelling(name): option for name, option in known.items()}
    rules = {name: option.default for name, option in known.items()}
    for name, value in given.items():
        option = known.get(name) or spellings.get(loose_spelling(name))
        if option is None:
            hint = suggest(name, known) if known else "This game has no options."
            raise GameError(f"There is no rule {name!r}. {hint}")
        rules[option.name] = option.read(value)
    return rules


def loose_spelling(name: str) -> str:
    """Return a rule's name in a form that ignores case, outer spaces, and "-" for "_"."""
    return name.strip().lower().replace("-", "_")
