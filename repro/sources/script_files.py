"""The files that a script gets: itself, the modules that it imports, and what it or the user names."""

import ast
import glob
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import islice
from pathlib import Path

from repro.support.errors import UsageError

SIZE_LIMIT = 256 * 2**20
COUNT_LIMIT = 20_000
# A folder up to this size is cheap enough to copy for every cell.
SMALL_FOLDER = (500, 16 * 2**20)
_SETTINGS_SUFFIXES = (".cfg", ".gin", ".ini", ".json", ".toml", ".urdf", ".xml", ".yaml", ".yml")
_LISTERS = ("listdir", "scandir", "walk", "iterdir")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[dsf]")
_NAME_LIMIT = 255


class Trust(Enum):
    FOREIGN = "a stranger's code runs: it gets what is named in so many words, and nothing through a stray link"
    CONTAINED = "also what a listing or a wildcard of the script's would find"
    LOCAL = "also the rest of a small folder, which the cell could read anyway"


def parse(code: bytes, python: tuple[int, int] | None = None) -> ast.Module:
    if python == (3, 6):
        # There `async` could be a name, which our own parser no longer admits. The stand-in is as long.
        code = re.sub(rb"\basync\b(?!\s+(def|for|with)\b)", b"ASYNC", code)
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code, feature_version=python)


class ScriptFiles:
    def __init__(
        self, script: Path, listed: Sequence[Path], trust: Trust, import_roots: Sequence[Path] = (), code: bytes = b""
    ) -> None:
        """`import_roots` are the folders, besides its own, from which it may import and read. A notebook's `code` is
        not its file's content."""
        self._given = {script: code}
        self._folder, self._trust = script.parent, trust
        self._roots = list(dict.fromkeys([script.parent, *import_roots]))
        self.paths: dict[Path, None] = {}
        self.imports: set[str] = set()
        """The top-level modules that it imports and that do not lie beside it."""
        self._size = 0
        self._unread: list[Path] = []
        self._add(script, is_code=True)
        for path in listed:
            if not path.exists():
                raise UsageError(f"--with-file: there is no {path}. Check the path.")
            self._add(Path(os.path.abspath(path)))
        for path in self._unread:
            self._read(path)
        if trust is Trust.LOCAL:
            rest = list(islice(self._below(self._folder), SMALL_FOLDER[0] + 1))
            if len(rest) <= SMALL_FOLDER[0] and sum(path.stat().st_size for path in rest) <= SMALL_FOLDER[1]:
                self.paths.update(dict.fromkeys(rest))

    def _read(self, path: Path) -> None:
        if path.suffix in _SETTINGS_SUFFIXES:
            with suppress(OSError):
                for word in set(re.findall(r"[\w./-]+\.\w+", path.read_text(errors="replace"))):
                    self._add_named(word, path.parent)
            return
        try:
            nodes = list(ast.walk(parse(self._given.get(path) or path.read_bytes())))
        except SyntaxError, ValueError, RecursionError, OSError:
            return
        for node in nodes:
            if isinstance(node, ast.Import):
                self._add_modules(self._roots, [alias.name for alias in node.names], is_import=True)
            elif isinstance(node, ast.ImportFrom) and node.level <= len(path.parents):
                names = [".".join(filter(None, (node.module, alias.name))) for alias in node.names]
                self._add_modules([path.parents[node.level - 1]] if node.level else self._roots, names, not node.level)
            elif self._trust is not Trust.FOREIGN and _lists_the_folder(node):
                self._add(self._folder)
        for name in dict.fromkeys(filter(None, map(_text_of, nodes))):
            self._add_named(name, path.parent)
            # Such as an entry point, "envs.maze:Maze".
            if re.fullmatch(r"[\w.]+(:[\w.]+)?", name):
                self._add_modules(self._roots, [name.partition(":")[0]], is_import=False)

    def _add_modules(self, roots: Sequence[Path], names: Iterable[str], is_import: bool) -> None:
        for parts in (name[:_NAME_LIMIT].split(".") for name in names):
            places = [root.joinpath(*parts[:length]) for root in roots for length in range(1, len(parts) + 1)]
            files = [
                file
                for place in places
                for file in (Path(f"{place}.py"), place / "__init__.py")
                if os.path.isfile(file)
            ]
            for file in files:
                self._add(file, is_code=True)
            if is_import and not files:
                self.imports.add(parts[0])

    def _add_named(self, name: str, beside: Path) -> None:
        """Relative to the working folder, or to the file that names it."""
        pattern = _PLACEHOLDER.sub("*", name)
        parts = [part for part in pattern.split("/") if part not in ("", ".", "..")]
        if len(name) > _NAME_LIMIT or not parts or "\0" in name or "\n" in name or os.path.isabs(name):
            return
        # "*" and "*.json" name no file in particular. As a format, "{}" and "%s" name nothing at all.
        is_vague = parts[0].startswith("*")
        if is_vague and (self._trust is Trust.FOREIGN or (pattern != name and not re.search(r"\.[a-z]", pattern))):
            return
        for root in dict.fromkeys((*self._roots, beside)):
            matches = glob.glob(pattern, root_dir=root, recursive=True) if "*" in pattern else [name]
            for path in (Path(os.path.normpath(root / match)) for match in matches):
                if os.path.exists(path) and not self._folder.is_relative_to(path):
                    self._add(path)

    def _add(self, path: Path, is_code: bool = False) -> None:
        for file in self._below(path) if path.is_dir() else [path] if path.is_file() else []:
            is_new = file not in self.paths
            if is_new:
                self.paths[file] = None
                self._size += file.stat().st_size
            is_settings = is_new and file == path and file.suffix in _SETTINGS_SUFFIXES and file.stat().st_size < 2**16
            if is_settings or ((is_code or (file == path and file.suffix == ".py")) and file not in self._unread):
                self._unread.append(file)
            if self._size > SIZE_LIMIT or len(self.paths) > COUNT_LIMIT:
                raise UsageError(
                    f"With {path}, the script names more than the limit of {SIZE_LIMIT >> 20} MiB or {COUNT_LIMIT} "
                    "files. Move the script to a folder with just what it needs."
                )

    def _below(self, folder: Path) -> Iterator[Path]:
        for place, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
            for path in (Path(place, name) for name in names if not name.startswith(".")):
                if (
                    path.is_file()
                    and os.access(path, os.R_OK)
                    and not (self._trust is Trust.FOREIGN and path.is_symlink())
                ):
                    yield path


def _text_of(node: ast.AST) -> str:
    """The text that the expression spells, with "{}" for each part that is only known when it runs."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(_text_of(part) or "{}" for part in node.values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
        left, right = (_text_of(side) if not isinstance(side, ast.BinOp) else "" for side in (node.left, node.right))
        if isinstance(node.op, ast.Div):
            return f"{left}/{right}" if left and right else ""
        # As in dirname(__file__) + "/data.txt", or "part" + str(number).
        return (left + (right or "{}")) if left else right.lstrip("/")
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("join", "joinpath") and len(node.args) > 1:
        return "/".join(filter(None, map(_text_of, node.args)))
    return ""


def _lists_the_folder(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or getattr(node.func, "attr", getattr(node.func, "id", "")) not in _LISTERS:
        return False
    return all(_text_of(inner) in ("", ".", "./") for inner in ast.walk(node))
