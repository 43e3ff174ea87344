"""Class lists that are not Unicode: the guess is shown, and can be overruled."""

import pytest

from arena import InputError, League
from arena.api.names import free_name
from tests.scripts import sdk_bot

POLISH = ["Ada Lovelace", "Łukasz Wałęsa"]
LAYOUTS = {
    "names": ("", "{name}\r\n"),
    "ids": ("Name,ID\r\n", "{name},{number}\r\n"),
    "e-mails": ("Name,Email\r\n", "{name},s{number}@example.org\r\n"),
}


def class_list(folder, names, encoding, layout="ids"):
    headings, row = LAYOUTS[layout]
    rows = [row.format(name=name, number=number) for number, name in enumerate(names)]
    (folder / "class.csv").write_bytes("".join([headings, *rows]).encode(encoding))
    return folder / "class.csv"


def names_of(authors):
    return sorted(author.author for author in authors)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("others", [[], ["Ada Lovelace"]])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("José Peña", "Windows-1252"),
        ("Seán O\u2019Brien", "Windows-1252"),
        ("Søren Åberg", "Windows-1252"),
        ("Иван Петров", "Windows-1251"),
        ("Ayşe Y\u0131lmaz", "Windows-1254"),
    ],
)
def test_the_guess_is_shown_with_a_name(tmp_path, caplog, name, encoding, others, layout):
    authors = League(tmp_path).authors(class_list(tmp_path, [*others, name], encoding, layout))
    assert names_of(authors) == [*others, name]
    assert f'read as {encoding}, which gives "{name}"' in caplog.text
    assert "--encoding" in caplog.text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_unicode_needs_no_warning(tmp_path, caplog, encoding):
    assert names_of(League(tmp_path).authors(class_list(tmp_path, POLISH, encoding))) == POLISH
    assert caplog.text == ""


@pytest.mark.parametrize("zeros", [1, 2, 7])
def test_zeros_after_a_list_do_not_make_it_utf_16(tmp_path, zeros):
    (tmp_path / "class.csv").write_bytes("Name,ID\nJosé Peña,1\n".encode("cp1252") + bytes(zeros))
    assert names_of(League(tmp_path).authors("class.csv")) == ["José Peña"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("name", "encoding"), [(POLISH[1], "cp1250"), ("山田 太郎", "shift_jis")])
def test_the_right_encoding_mends_the_author_and_the_bot(tmp_path, name, encoding, layout):
    league = League(tmp_path)
    path = class_list(tmp_path, ["Ada Lovelace", name], encoding, layout)
    before = league.authors(path)
    [misread] = set(names_of(before)) - {"Ada Lovelace"}
    assert misread != name
    (tmp_path / "bot.py").write_text(sdk_bot("pass"))
    league.submit("bot.py", name=free_name(misread, ()), check=False)
    after = league.authors(path, encoding=encoding)
    assert {(row.author, row.bot) for row in after} == {("Ada Lovelace", None), (name, name)}
    assert {row.alias for row in after} == {row.alias for row in before}


@pytest.mark.parametrize("layout", ["ids", "e-mails"])
def test_ids_mend_what_a_wrong_flag_did(tmp_path, layout):
    league = League(tmp_path)
    path = class_list(tmp_path, POLISH, "cp1250", layout)
    assert names_of(league.authors(path, encoding="koi8-r")) != POLISH
    assert names_of(league.authors(path, encoding="cp1250")) == POLISH
    (tmp_path / "bot.py").write_text(sdk_bot("pass"))
    assert league.submit("bot.py", name=POLISH[1], check=False)[0].author == POLISH[1]


def test_a_name_that_the_organiser_gave_a_bot_stays(tmp_path):
    league = League(tmp_path)
    path = class_list(tmp_path, POLISH[1:], "cp1250")
    [author] = league.authors(path)
    (tmp_path / "bot.py").write_text(sdk_bot("pass"))
    league.submit("bot.py", name=free_name(author.author, ()), check=False)
    league.rename(league.bots()[0].bot, "Champion")
    [author] = league.authors(path, encoding="cp1250")
    assert (author.author, author.bot) == (POLISH[1], "Champion")


@pytest.mark.parametrize(
    ("saved", "given", "words"),
    [
        ("cp1250", "polish", "There is no encoding 'polish'"),
        ("cp1250", "base64", "There is no encoding 'base64'"),
        ("cp1250", "", "There is no encoding ''"),
        ("cp1250", "utf-8", "not in the encoding 'utf-8': line 3"),
        ("cp1250", "utf-16", "not in the encoding 'utf-16'"),
        ("utf-16", "cp1250", "not in the encoding 'cp1250'. It looks like utf-16"),
        ("utf-8-sig", "latin-1", "not in the encoding 'latin-1'. It looks like utf-8"),
    ],
)
def test_an_encoding_that_cannot_be_right_is_refused(tmp_path, saved, given, words):
    with pytest.raises(InputError, match=f"class.csv: .*{words}"):
        League(tmp_path).authors(class_list(tmp_path, POLISH, saved), encoding=given)
    assert League(tmp_path).authors() == []


def test_overruling_utf_8_is_questioned(tmp_path, caplog):
    League(tmp_path).authors(class_list(tmp_path, POLISH, "utf-8"), encoding="cp1251")
    assert "class.csv looks like UTF-8" in caplog.text


def test_the_flag(arena):
    class_list(arena.folder, POLISH, "cp1250")
    assert "Warning: class.csv is not Unicode" in arena("authors", "--add", "class.csv").stderr
    mended = arena("authors", "--add", "class.csv", "--encoding", "windows-1250")
    assert POLISH[1] in mended.stdout and mended.stderr == ""
    assert "--add FILE" in arena("authors", "--encoding", "cp1250", status=2).stderr
