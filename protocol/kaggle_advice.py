"""Explains Kaggle's conventions to an author whom they surprise, here or on Kaggle itself."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

_THERE = "This passes here, but fails on Kaggle:"
_FOLDER = "/kaggle_simulations/agent/"
_PLAIN = (str, int, float, type(None))


def on_the_last_callable(names: Mapping[str, Any], taken: str) -> str:
    """Say that the callable named `taken` is the agent, if another looks more like one."""
    likely = [name for name in names if callable(names[name]) and name.lower().endswith("agent")]
    functions = [name for name in likely if not isinstance(names[name], type)]
    is_class = isinstance(names[taken], type)
    if not is_class and (not functions or any(names[name] is names[taken] for name in functions)):
        return ""
    remedy = "End the file with: def agent(obs, config): ..."
    if functions:
        remedy = f"If you meant `{functions[-1]}`, define it last, below every import and class."
    return (
        "As on Kaggle, the agent is the last callable that the file defines or imports, which is"
        f" `{taken}`. {remedy}"
    )


def on_an_error(error: BaseException, script: Path, in_the_call: bool = False) -> str:
    """Say which convention may lie behind the error, if any is known to.

    `in_the_call` means that it came from calling the agent, before any of its code ran.
    """
    if in_the_call and isinstance(error, TypeError):
        return (
            "As on Kaggle, the agent is called with `obs` and `config`, or with only as many as a"
            " plain function takes. A method or an object must take both."
        )
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        return "That line is a notebook's command, and not Python. Submit the file without it."
    if isinstance(error, NameError) and error.name:
        main_block = script.read_text(errors="replace").partition("__main__")[2]
        if re.search(rf"\b{re.escape(error.name)}\b", main_block):
            return 'As on Kaggle, the code below `if __name__ == "__main__":` is not run.'
    if isinstance(error, OSError) and str(error.filename).startswith(("/kaggle/", "../input")):
        return f"That path is a notebook's. As on Kaggle, an agent's own files are in {_FOLDER}."
    if isinstance(error, OSError) and error.strerror in (
        "Read-only file system",
        "No space left on device",
        "File too large",
    ):
        return (
            "An agent may write in its own folder and in $TMPDIR, up to 64 MB in each. Beyond the"
            " first 32 MB, its own largest files cannot be changed."
        )
    if isinstance(error, AttributeError | KeyError) and "'Struct'" in str(error):
        return (
            "As on Kaggle, `obs` and `config` have only the keys that the game gives at that step."
            " Use .get() for one that may be missing."
        )
    if isinstance(error, ImportError) and "relative import" in str(error):
        return "As on Kaggle, the file is in no package, so an import cannot begin with a dot."
    return ""


def on_an_action(action: object) -> str:
    """Warn of an action that the arena converts, and that Kaggle does not."""
    if isinstance(action, tuple):
        return f"{_THERE} an action is a tuple, which Kaggle does not take for a list."
    if (kind := _strange_type(action)) is None:
        return ""
    return (
        f"{_THERE} an action has a value of the type {kind.__module__}.{kind.__name__}. Convert it"
        " with int(), float() or .tolist()."
    )


def _strange_type(value: object, depth: int = 8) -> type | None:
    """The type of the first part of `value` that only NumPy's `tolist` would make plain."""
    if isinstance(value, _PLAIN) or depth == 0:
        return None
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return next(filter(None, (_strange_type(part, depth - 1) for part in value)), None)
    return type(value) if hasattr(value, "tolist") else None


def on_the_script(code: CodeType, script: Path) -> Iterator[str]:
    """Warn of the ways in which the script looks for its files that do not work on Kaggle."""
    names, texts = _names_and_texts(code)
    knows_kaggle = "NameError" in names or any(
        text in ("__raw_path__", "__file__") or "kaggle_simulations" in text for text in texts
    )
    if knows_kaggle:
        return
    if "__file__" in names:
        yield f"{_THERE} __file__ is not defined there. An agent's files are in {_FOLDER}."
        return
    files = {
        str(path.relative_to(script.parent))
        for path in script.parent.rglob("*")
        if path.is_file() and path.suffix != ".py"
    }
    if named := sorted(files & {text.removeprefix("./") for text in texts}):
        yield (
            f"{_THERE} the working folder is not the agent's there. Open {named[0]} as"
            f" {_FOLDER}{named[0]}, which works here too."
        )


def on_a_late_import(module: str) -> str:
    return (
        f"{_THERE} it first imports its own module `{module}` during a move. Its folder is on the"
        " path only while its file loads, so import that at the top."
    )


def _names_and_texts(code: CodeType) -> tuple[set[str], set[str]]:
    """The names and the strings in the code, and in the functions that it defines."""
    names = set(code.co_names)
    texts = {constant for constant in code.co_consts if isinstance(constant, str)}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner_names, inner_texts = _names_and_texts(constant)
            names |= inner_names
            texts |= inner_texts
    return names, texts
