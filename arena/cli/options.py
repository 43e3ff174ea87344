"""The flags that several commands share."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any, cast

import typer

from arena.api.league import League
from arena.errors import InputError
from arena.reports.tables import Format
from arena.settings.settings import DECLARED, Settings
from arena.units import show_duration, show_size

Command = Callable[..., None]

_SHOW_DEFAULT: dict[str, Callable[[Any], str]] = {"TIME": show_duration, "SIZE": show_size}


def _flag(kind: Any, name: str, metavar: str, text: str, **options: Any) -> Any:
    """The annotation from which Typer makes a flag. Its value is None unless it is given."""
    return Annotated[kind | None, typer.Option(name, metavar=metavar, help=text, **options)]


def _with_group(parameter: str, flags: dict[str, Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command a group of flags, in place of its argument `parameter`.

    `flags` has each flag's annotation, under the name of the API's argument for it. The command
    gets a dict of those that the user gave, so the API's defaults hold for the rest.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            values = {key: arguments.pop(key) for key in flags}
            given = {key: value for key, value in values.items() if value not in (None, [])}
            if "rules" in given:
                given["rules"] = _read_rules(given["rules"])
            command(**arguments, **{parameter: given})

        # Typer finds a command's flags in its signature.
        signature = inspect.signature(command)
        parameters = [own for own in signature.parameters.values() if own.name != parameter]
        parameters += [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for key, flag in flags.items()
        ]
        wrapper.__annotations__ = {argument.name: argument.annotation for argument in parameters}
        cast(Any, wrapper).__signature__ = signature.replace(parameters=parameters)
        return wrapper

    return decorate


def with_settings(*wanted: str) -> Callable[[Command], Command]:
    """A decorator that gives a command a flag for each wanted setting, or group of settings.

    By default they are the settings for playing. The command gets them as `settings`.
    """
    flags = {}
    for key, setting in DECLARED.items():
        if not {key, setting.group}.intersection(wanted or ["play"]):
            continue
        text = setting.help
        if default := getattr(Settings(), key):
            text += f" Default: {_SHOW_DEFAULT.get(setting.metavar, str)(default)}."
        kind = list[str] if key == "rules" else str
        name = "--rule" if key == "rules" else f"--{key.replace('_', '-')}"
        panel = "Settings, also keys of arena.toml"
        flags[key] = _flag(kind, name, setting.metavar, text, rich_help_panel=panel)
    return _with_group("settings", flags)


def _read_rules(given: list[str]) -> dict[str, object]:
    rules: dict[str, object] = {}
    for text in given:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--rule takes NAME=VALUE, such as hands=20, not {text!r}.")
        rules[name.strip()] = value
    return rules


def league_of(context: typer.Context) -> League:
    """The league that the command is for: the one in the current folder, or in that of -C."""
    return cast(League, context.obj)


Bot = Annotated[str, typer.Argument(help="A path, a submitted name, name@2 or sample:NAME.")]
Form = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="The format of the output.")
]
Tournament = Annotated[
    int | None,
    typer.Option("--tournament", metavar="N", help="The tournament's number. Default: the latest."),
]
Seed = Annotated[
    str | None,
    typer.Option(
        "--seed", help="Make the games repeatable. For tests only: a bot can guess a typed seed."
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="tcp://HOST:PORT", help="Play on the Dask cluster at this address."
    ),
]

_length_flag = partial(_flag, rich_help_panel="Length")
with_length = _with_group(
    "length",
    {
        "rounds": _length_flag(
            int, "--rounds", "N", "Play this many rounds. Default: until each bot has 10 matches."
        ),
        "matches": _length_flag(int, "--matches", "N", "Play this many matches in all."),
        "duration": _length_flag(str, "--for", "TIME", "Play for this long, such as 8h."),
        "until": _length_flag(str, "--until", "HH:MM", "Play until this time of day."),
        "until_settled": _length_flag(
            bool,
            "--until-settled",
            "",
            "Play until each bot is surely apart from the next, or within the margin of it.",
        ),
        "margin": _length_flag(
            float,
            "--margin",
            "PAYOFF",
            "For --until-settled: the gap in payoff that counts as equal. Default: 0.05.",
        ),
    },
)
"""Gives a command the flags that say how long a tournament is, as `length`."""

with_comparison = _with_group(
    "comparison",
    {
        "field": _flag(
            list[str],
            "--field",
            "BOT",
            "An opponent. Repeat it for more. Default: house bots, or in a game of two seats,"
            " B or the baseline.",
        ),
        "margin": _flag(
            float, "--margin", "PAYOFF", "The gap in payoff that counts as equal. Default: 0.05."
        ),
        "duration": _flag(
            str,
            "--for",
            "TIME",
            "Stop after this long at most. Default: 10m, or 2h with a gateway.",
        ),
        "min_boards": _flag(
            int,
            "--min-boards",
            "N",
            "Play at least this many boards, to measure the gap more exactly.",
            min=0,
        ),
        "seed": Seed,
        "cluster": Cluster,
        "in_process": _flag(
            bool, "--in-process", "", "Faster, for Python bots that you trust: no sandbox or clock."
        ),
    },
)
"""Gives a command the flags that `duel` and `gauntlet` share, as `comparison`."""
