"""`arena/__init__.py` lists each public name three times, and the three lists agree."""

import ast
from pathlib import Path

import pytest

import arena


def imports_for_type_checkers():
    """The module of each name that is imported under `if TYPE_CHECKING:`."""
    tree = ast.parse(Path(arena.__file__).read_text())
    [block] = [statement for statement in tree.body if isinstance(statement, ast.If)]
    return {alias.name: statement.module for statement in block.body for alias in statement.names}


def test_the_three_lists_agree():
    assert imports_for_type_checkers() == arena._MODULE_OF
    assert sorted(arena.__all__) == sorted(arena._MODULE_OF)


def test_each_public_name_loads_from_the_module_that_defines_it():
    assert {name: getattr(arena, name).__module__ for name in arena.__all__} == arena._MODULE_OF


def test_dir_lists_the_public_names():
    assert set(dir(arena)) >= {*arena.__all__, "__name__"}


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'Leage'"):
        _ = arena.Leage
