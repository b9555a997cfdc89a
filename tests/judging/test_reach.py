import pytest

from repro.judging.reach import difference

SOURCE = """\
import numba
LIMIT = 1

def plain(size=1):
    "Its use."
    return 1

@numba.njit
def compiled():
    return 2

def callback():
    return 3

class Model:
    @property
    def size(self):
        return 4

    def train(self):
        def inner():
            return 5
        return run(callback, inner)
"""
FILES = {"lib/a.py": SOURCE.encode(), "lib/data.txt": b"1", "lib/b.py": b"from lib.a import (plain, Model)\n"}


@pytest.mark.parametrize(
    ("old", "new", "places"),
    [
        ("return 1", "return 0", {"plain"}),
        ("return 4", "return 0", {"size"}),
        ("return 5", "return 0", {"train"}),
        ("LIMIT = 1", "# Why.\n\nLIMIT = (1)", set()),
        ("LIMIT = 1", "LIMIT = 2", {"<module>"}),
        ("size=1", "size=2", {"plain", "<module>"}),
        ("Its use", "Its aim", {"plain", "<module>"}),
        ("return 1", "yield 1", {"plain", "<module>"}),
        ("return 2", "return 0", {"<module>"}),
        ("return 3", "return 0", {"<module>"}),
    ],
)
def test_what_an_edit_touches(old, new, places):
    found = difference(FILES, FILES | {"lib/a.py": SOURCE.replace(old, new).encode()})
    assert found.functions == {f"lib/a.py:{place}" for place in places}


def test_what_does_not_parse_reaches_all_that_import_it():
    assert difference(FILES, FILES | {"lib/a.py": b"def ("}).is_reached_by(["lib/a.py:<module>"])


@pytest.mark.parametrize("name", ["lib/data.txt", "lib/new.py", "lib/native.so"])
def test_no_trace_speaks_for_data_native_code_or_a_new_file(name):
    assert difference(FILES, FILES | {name: b"2"}) is None
