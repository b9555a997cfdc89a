"""Which files a script gets."""

import pytest

from repro.sources import script_files
from repro.sources.script_files import Trust
from repro.sources.scripts import read_script
from repro.support.errors import UsageError

FILES = ["data.txt", "data/x.txt", "data/.hidden", "part1.npy", "credentials.json", ".env", "helper.py", "unused.py"]
FILES += ["pkg/__init__.py", "pkg/maze.py", "pkg/secret.py", "../up.txt"]


@pytest.fixture
def given(tmp_path):
    folder = tmp_path / "scripts"
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")
    (folder / "settings.yaml").write_text("weights: part1.npy\n")
    (tmp_path / "elsewhere").write_text("")
    for link in ("link", "data/link"):
        (folder / link).symlink_to(tmp_path / "elsewhere")

    def names(code, trust=Trust.FOREIGN, listed=()):
        (folder / "bug.py").write_text(code)
        script = read_script(folder / "bug.py", None, [folder / name for name in listed], trust)
        return {name.removeprefix("scripts/") for name in script.folder.files} - {"bug.py"}

    return names


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print('.'.join(['a', '*', '', '..', '/', '{}', '%s']))", []),
        ("import os; os.listdir('.'); glob('*'); glob('*.json')", []),
        ("open('data.txt'); open('./data/x.txt')", ["data.txt", "data/x.txt"]),
        ("open(Path(__file__).parent / 'data' / name)", ["data/x.txt"]),
        ("open(dirname(__file__) + '/data.txt')", ["data.txt"]),
        ("load(f'part{number}.npy')", ["part1.npy"]),
        ("load('part%d.npy' % number)", ["part1.npy"]),
        ("load('settings.yaml')", ["settings.yaml", "part1.npy"]),
        ("open(os.path.join('..', 'up.txt'))", ["up.txt"]),
        ("import helper", ["helper.py"]),
        ("from pkg import maze", ["pkg/__init__.py", "pkg/maze.py"]),
        ("register(entry_point='pkg.maze:Maze')", ["pkg/__init__.py", "pkg/maze.py"]),
        ("open('link')", ["link"]),
    ],
)
def test_a_strangers_code_sees_only_what_is_named(given, code, expected):
    assert given(code) == set(expected)


def test_the_user_can_list_more(given):
    assert given("pass", listed=["data", "unused.py"]) == {"data/x.txt", "unused.py"}


def test_ones_own_code_also_gets_what_it_would_find_by_looking(given):
    assert given("pass", Trust.CONTAINED) == set()
    assert given("glob('*.npy')", Trust.CONTAINED) == {"part1.npy"}
    for found in (given("os.listdir('.')", Trust.CONTAINED), given("pass", Trust.LOCAL)):
        assert {"data/x.txt", "unused.py"} <= found and ".env" not in found


def test_too_much_is_refused(given, monkeypatch):
    monkeypatch.setattr(script_files, "COUNT_LIMIT", 2)
    with pytest.raises(UsageError, match="limit"):
        given("open('pkg')")
