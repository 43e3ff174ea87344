import csv
import json

import pytest

from arena.reports.tables import Format, Layout, render


def table(name):
    return Layout(
        [{"bot": name, "payoff": -1.5}], ("bot", "payoff"), ("Bot", "Pay"), [(name, -1.5)]
    )


@pytest.mark.parametrize("form", list(Format))
def test_no_format_lets_an_escape_sequence_through(form):
    text = render(table("a\x1b[2J\x9b\u202eb"), form)
    assert text.isascii() and "\x1b" not in text and "[2J" in text


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_csv_holds_no_formula_and_numbers_stay_numbers(name):
    rows = list(csv.reader(render(table(name), Format.CSV).splitlines()))
    assert rows == [["bot", "payoff"], [f"'{name}", "-1.5"]]


def test_markdown_and_html_keep_names_as_text():
    name = "<b>[a](b)|*c* my_bot"
    assert r"&lt;b&gt;\[a\](b)\|\*c\* my_bot" in render(table(name), Format.MARKDOWN)
    assert "&lt;b&gt;[a](b)" in render(table(name), Format.HTML)
    assert json.loads(render(table(name), Format.JSON))[0]["bot"] == name


def test_a_name_like_a_number_is_not_reformatted():
    assert "007" in render(table("007"), Format.TABLE)


@pytest.mark.parametrize("form", [Format.TABLE, Format.MARKDOWN, Format.CSV, Format.HTML])
def test_an_empty_table_has_its_header(form):
    assert "bot" in render(Layout([], ("bot",), ("bot",), []), form)


def test_wide_characters_keep_the_columns_in_line():
    layout = Layout([], (), ("Bot", "Pay"), [("強いボット", 1), ("plain bots", 1)])
    wide, plain = render(layout, Format.TABLE).splitlines()[2:]
    assert wide.removeprefix("強いボット") == plain.removeprefix("plain bots")
