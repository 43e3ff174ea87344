"""A game's optional rules, and the reading of values that people give for them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from arena.errors import suggest

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class GameError(ValueError):
    """A game cannot be found, set up or played as asked. The text says why."""


class Option(NamedTuple):
    """A rule that the organiser may set. Its type is that of `default`."""

    name: str
    default: bool | int | float | str
    help: str = ""
    choices: tuple[bool | int | float | str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None

    def read(self, given: object) -> Any:
        kind = type(self.default)
        text = str(given).strip()
        value: Any
        try:
            value = _TRUTHS[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
            raise GameError(f"The rule {self.name} must be {wanted}, not {given!r}.") from None
        if self.choices:
            by_text = {str(choice).lower(): choice for choice in self.choices}
            if str(value).lower() not in by_text:
                hint = suggest(text, map(str, self.choices))
                raise GameError(f"The rule {self.name} cannot be {given!r}. {hint}")
            return by_text[str(value).lower()]
        if self.minimum is not None and not value >= self.minimum:
            raise GameError(f"The rule {self.name} must be at least {self.minimum}, not {value}.")
        if self.maximum is not None and not value <= self.maximum:
            raise GameError(f"The rule {self.name} must be at most {self.maximum}, not {value}.")
        return value


def read_rules(options: Iterable[Option], given: Mapping[str, object]) -> dict[str, Any]:
    """Every option's value: the given one, checked, or else its default."""
    known = {option.name: option for option in options}
    spellings = {_loose(name): option for name, option in known.items()}
    rules = {name: option.default for name, option in known.items()}
    for name, value in given.items():
        option = known.get(name) or spellings.get(_loose(name))
        if option is None:
            hint = suggest(name, known) if known else "This game has no options."
            raise GameError(f"There is no rule {name!r}. {hint}")
        rules[option.name] = option.read(value)
    return rules


def _loose(name: str) -> str:
    return name.strip().lower().replace("-", "_")
