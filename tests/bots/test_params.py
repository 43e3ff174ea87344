"""Parameters in bot.toml and in flags."""

import numpy as np
import pytest

from arena import BotError, InputError
from arena.bots.manifest import read_manifest
from arena.bots.params import check_params, parse_param_flag
from tests.bots.packing import folder_of


def params_of(folder, text):
    return read_manifest(folder_of(folder, {"bot.toml": text, "bot.py": ""})).params


def test_a_manifest_gives_parameters_with_their_types(tmp_path):
    params = params_of(tmp_path, '[params]\nmaxDepth = 3\ndaring = 1.0\nfast = true\nstyle = "2"')
    assert repr(params) == "{'daring': 1.0, 'fast': True, 'maxDepth': 3, 'style': '2'}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("params = 3", "names with values"),
        ("[params]\na = nan", "a must be finite"),
        ("[params]\na = [1, 2]", "a must be one number"),
        ("[params]\na = 2025-01-01", "not a date"),
        ("[params]\na = 9223372036854775807", "too large"),
        (f"[params]\na = '{''.ljust(1001, 'x')}'", "at most 1,000"),
        ("[params]\n__class__ = 1", "cannot name a parameter"),
        ("[params]\n" + "".join(f"a{n} = 1\n" for n in range(33)), "may have 32"),
        ("[params]\na = 1\nrun = 'bot.py'", "run is below .params."),
    ],
)
def test_a_bad_parameter_is_explained(tmp_path, text, words):
    with pytest.raises(BotError, match=f"bot.toml: .*{words}"):
        params_of(tmp_path, text)


@pytest.mark.parametrize(
    ("flag", "values"),
    [
        ("a=-1,0, .5 ,1e3", [-1, 0, 0.5, 1000.0]),
        ("a=true,False,1", [True, False, 1]),
        (""" a = "1",'true', "x,y" ,"" """, ["1", "true", "x,y", ""]),
        ("a=bold,it's,b=c,1_0,1.2.3", ["bold", "it's", "b=c", "1_0", "1.2.3"]),
    ],
)
def test_a_flag_gives_a_name_and_its_values(flag, values):
    assert repr(parse_param_flag(flag)) == repr(("a", values))


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("a", "NAME=V1,V2"),
        ("=1", "cannot name"),
        ("a=1,", "lacks a value"),
        ("a=1,1.0", "twice"),
        ("a=inf", "finite"),
        ("a=1e999", "finite"),
        ('a="x', "quote"),
    ],
)
def test_a_bad_flag_is_explained(flag, words):
    with pytest.raises(InputError, match=words):
        parse_param_flag(flag)


def test_numpys_numbers_become_pythons():
    checked = check_params({"a": np.float32(0.5), "b": np.int64(2)})
    assert repr(checked) == "{'a': 0.5, 'b': 2}"
