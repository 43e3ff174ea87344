"""The docs' code runs, their reference pages match the code, and their links lead somewhere."""

import ast
import dataclasses
import inspect
import re
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from typer.main import get_command

import arena as package
from arena.cli.app import app
from arena.settings.settings import DECLARED, Settings
from tests.pages import DOCS, blocks

README = DOCS.parent / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
COMMANDS = get_command(app).commands
PUBLIC = {name: getattr(package, name) for name in package.__all__}


def without_code_blocks(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)


def sections(page):
    """Each heading of a page, in order, with the text up to the next heading."""
    parts = re.split(r"^#+ (.*)\n", without_code_blocks(page.read_text()), flags=re.MULTILINE)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def section(page_name, heading):
    texts = [text for title, text in sections(DOCS / page_name) if title == heading]
    assert len(texts) == 1, f"{page_name} needs exactly one heading {heading}"
    return texts[0]


def table_rows(text):
    """The cells of each row of the first table in `text`, without its header."""
    table = re.search(r"(^\|.*\n)+", text, flags=re.MULTILINE)
    lines = table[0].splitlines()[2:] if table else []
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def code_spans(text):
    return re.findall(r"`([^`]+)`", text)


def flags_in(text):
    """The flags that `text` has in code spans. Each is whole: --format does not count as --for."""
    words = " ".join(code_spans(text)).split()
    return {word for word in words if word.startswith("-")}


def flags_of(parameter):
    """Every spelling of a command's flag. An argument has none."""
    return {name for name in parameter.opts + parameter.secondary_opts if name.startswith("-")}


def test_the_tutorial_wins_a_duel_and_tunes_a_number(arena):
    # Many short boards settle it in the fewest hands, and one worker plays none to spare.
    arena.write("arena.toml", 'move_time = "5s"\nboards = 60\nworkers = 1\n[rules]\nhands = 3')
    arena.write("second.py", blocks("tutorial.md", "python")[0])
    extra_flags = {"duel": ["--seed", 1], "gauntlet": ["--boards", 10, "--margin", 50]}
    printed = {}
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        _, command, *arguments = shlex.split(line)
        printed[command] = arena(command, *arguments, *extra_flags.get(command, ())).stdout
    assert printed["duel"].split()[:2] == ["Verdict", "better"]
    assert printed["gauntlet"].count("steady daring=") == 5
    assert "best" in printed["gauntlet"].split()


def test_the_api_example_runs(tmp_path):
    command = [sys.executable, "-c", blocks("api.md", "python")[0]]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.split()[0] for line in printed.stdout.splitlines()] == ["1", "2"]


def test_the_search_example_runs(capsys):
    exec(blocks("racehorse.md", "python")[0].replace("range(20)", "range(2)"), {})
    assert sum(ast.literal_eval(capsys.readouterr().out)) == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_exists_and_is_documented(name):
    assert PUBLIC[name].__name__ == name
    assert section("api.md", f"`{name}`").strip()


def public_callables():
    """The public functions and methods, by their headings in api.md.

    League is among them, since it is the one class that users construct.
    """
    callables = {"League": package.League}
    for name, value in PUBLIC.items():
        if inspect.isfunction(value):
            callables[name] = value
            continue
        for method_name, method in inspect.getmembers(value, inspect.isfunction):
            if not method_name.startswith("_"):
                callables[f"{name}.{method_name}"] = method
    return callables


def argument_and_default(parameter):
    """The first two cells of the row that api.md should have for this parameter."""
    default = parameter.default
    if parameter.kind is parameter.VAR_POSITIONAL:
        return [f"`*{parameter.name}`", ""]
    if parameter.kind is parameter.VAR_KEYWORD:
        return [f"`**{parameter.name}`", ""]
    if default is parameter.empty:
        shown = "required"
    elif inspect.isbuiltin(default):
        shown = f"`{default.__name__}`"
    elif inspect.isfunction(default):
        shown = "does nothing"  # The default of a callback, such as `progress`.
    elif isinstance(default, str):
        shown = f'`"{default}"`'
    else:
        shown = f"`{default!r}`"
    return [f"`{parameter.name}`", shown]


@pytest.mark.parametrize("name", public_callables())
def test_every_argument_is_documented_with_its_true_default(name):
    parameters = inspect.signature(public_callables()[name]).parameters.values()
    expected = [
        argument_and_default(parameter) for parameter in parameters if parameter.name != "self"
    ]
    text = section("api.md", f"`{name}`")
    rows = table_rows(text)
    assert sorted([argument, default] for argument, default, _ in rows) == sorted(expected)
    assert all(meaning for _, _, meaning in rows)
    assert name == "League" or "\nReturns " in text


@pytest.mark.parametrize(
    "name", [name for name in PUBLIC if dataclasses.is_dataclass(PUBLIC[name])]
)
def test_every_field_of_a_result_is_documented(name):
    result_class = PUBLIC[name]
    fields = [field.name for field in dataclasses.fields(result_class)]
    properties = [key for key, value in vars(result_class).items() if isinstance(value, property)]
    rows = table_rows(section("api.md", f"`{name}`"))
    documented = [field for names, _ in rows for field in code_spans(names)]
    assert sorted(documented) == sorted(fields + properties)


def setting_rows():
    """The key, flag, default and meaning of each setting in commands.md."""
    headings = ["Settings for play", "The order of the leaderboard"]
    headings += ["Settings of the gateway", "Settings of the site"]
    return [row for heading in headings for row in table_rows(section("commands.md", heading))]


def flags_of_linked_groups(text):
    """The flags in the tables of commands.md that `text` links to, such as "Length"."""
    flags = set()
    for heading, group in sections(DOCS / "commands.md"):
        if f"](#{anchor_of(heading)})" in text:
            for row in table_rows(group):
                flags |= flags_in(" ".join(row[:2]))
    return flags


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_documented_under_its_command(name):
    text = section("commands.md", f"`arena {name}`")
    true_flags = {flag for parameter in COMMANDS[name].params for flag in flags_of(parameter)}
    assert flags_in(text) | flags_of_linked_groups(text) == true_flags


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_has_a_row_with_its_true_default(name):
    # A later row wins, so a command's own table overrules the shared ones.
    rows = [row[1:] for row in setting_rows()]
    for heading in ("Flags that many commands share", "Length", f"`arena {name}`"):
        rows += table_rows(section("commands.md", heading))
    defaults = {flag: default for flags, default, _ in rows for flag in flags_in(flags)}

    for parameter in COMMANDS[name].params:
        for flag in flags_of(parameter):
            assert defaults.get(flag), flag
            if parameter.default is True:
                assert defaults[flag] == f"`{parameter.opts[0]}`", flag
            elif parameter.default is False:
                assert defaults[flag] == "off", flag
            elif parameter.default not in (None, ""):
                assert defaults[flag] == f"`{parameter.default}`", flag


def test_every_setting_is_documented_with_its_true_default():
    defaults = {key.strip("`[]"): default for key, _, default, _ in setting_rows()}
    assert defaults.keys() == DECLARED.keys()
    for key, declaration in DECLARED.items():
        true_default = getattr(Settings(), key)
        if true_default not in (None, {}):  # Those depend on the game or the machine.
            assert declaration.read(defaults[key].strip("`")) == true_default, key


def test_a_flag_is_not_found_inside_a_longer_one():
    assert flags_in("`--format csv`, `--until-settled`") == {"--format", "--until-settled"}


def test_help_shows_no_value_after_a_flag(arena):
    assert "bool" not in (arena.read("--help") + arena.read("leaderboard", "--help")).lower()


def test_ci_runs_the_readmes_test_command():
    last_line = (DOCS.parent / ".ci/run").read_text().splitlines()[-1]
    assert last_line in README.read_text().splitlines()


def anchor_of(heading):
    """The anchor that GitHub makes of a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    """The anchors of a page's headings. GitHub numbers those that repeat: x, x-1, x-2."""
    counts = Counter(anchor_of(heading) for heading, _ in sections(page))
    repeats = {f"{anchor}-{n}" for anchor, count in counts.items() for n in range(1, count)}
    return counts.keys() | repeats


def links(page):
    """The file and the anchor of each link that stays in the repository. The anchor may be ""."""
    for address in re.findall(r"\]\(([^)\s]+)\)", without_code_blocks(page.read_text())):
        if not address.startswith(("http://", "https://")):
            path, _, anchor = address.partition("#")
            yield page.parent / (path or page.name), anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            assert anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in links(README)}
    assert set(DOCS.glob("*.md")) <= linked
