"""The flags that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, cast

import typer

from arena.api.league import League
from arena.errors import InputError
from arena.reports.tables import Format
from arena.settings.settings import DECLARED, Settings
from arena.units import show_duration, show_size


def flag(kind: Any, name: str, metavar: str, text: str, panel: str | None = None) -> Any:
    option = typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel)
    return Annotated[kind | None, option]


_LENGTH: dict[str, tuple[Any, str, str]] = {
    "rounds": (int, "N", "Whole rounds. Default: until each bot has 10 matches."),
    "matches": (int, "N", "Matches in all."),
    "duration": (str, "TIME", "Add rounds for this long, such as 8h."),
    "until": (str, "HH:MM", "Add rounds until this time of day."),
    "until_settled": (bool, "", "Stop once neighbours are separated, or within the margin."),
    "margin": (float, "PAYOFF", "For --until-settled. Default: 0.05."),
}
_FLAG_NAMES = {"duration": "--for", "rules": "--rule"}
_SHOW: dict[str, Callable[[Any], str]] = {"TIME": show_duration, "SIZE": show_size}

Command = Callable[..., None]


def _with_group(
    parameter: str, panel: str, flags: dict[str, tuple[Any, str, str]]
) -> Callable[[Command], Command]:
    """Offer `flags` in place of a command's `parameter`, which gets those given as a dict."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**given: Any) -> None:
            values = {key: given.pop(key) for key in flags}
            group = {key: value for key, value in values.items() if value not in (None, [])}
            if "rules" in group:
                group["rules"] = _read_rules(group["rules"])
            command(**given, **{parameter: group})

        signature = inspect.signature(command)
        kept = [each for each in signature.parameters.values() if each.name != parameter]
        for key, (kind, metavar, text) in flags.items():
            name = _FLAG_NAMES.get(key, f"--{key.replace('_', '-')}")
            annotation = flag(kind, name, metavar, text, panel)
            kind_of = inspect.Parameter.KEYWORD_ONLY
            kept.append(inspect.Parameter(key, kind_of, default=None, annotation=annotation))
        wrapper.__annotations__ = {each.name: each.annotation for each in kept}
        cast(Any, wrapper).__signature__ = signature.replace(parameters=kept)
        return wrapper

    return decorate


def with_settings(*wanted: str) -> Callable[[Command], Command]:
    """The settings with those names, or in those groups. By default, the ones for playing."""
    flags = {}
    for key, it in DECLARED.items():
        if {key, it.group}.intersection(wanted or ["play"]):
            default = getattr(Settings(), key)
            shown = f" Default: {_SHOW.get(it.metavar, str)(default)}." if default else ""
            flags[key] = (list[str] if key == "rules" else str, it.metavar, it.help + shown)
    return _with_group("settings", "Settings, also keys of arena.toml", flags)


with_length = _with_group("length", "Length", _LENGTH)


def _read_rules(given: list[str]) -> dict[str, object]:
    rules: dict[str, object] = {}
    for text in given:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--rule takes NAME=VALUE, such as hands=20, not {text!r}.")
        rules[name.strip()] = value
    return rules


def league_of(context: typer.Context) -> League:
    return cast(League, context.obj)


Bot = Annotated[str, typer.Argument(help="A path, a submitted name, name@2 or sample:NAME.")]
Form = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to write it.")]
Tournament = Annotated[
    int | None, typer.Option("--tournament", metavar="N", help="Default: the latest.")
]
Seed = Annotated[
    str | None, typer.Option("--seed", help="For tests only: a bot can guess a typed seed.")
]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="tcp://HOST:PORT", help="A Dask scheduler.")
]
