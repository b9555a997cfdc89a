"""Reads git repositories through commands that change nothing in them and run nothing from them."""

import os
import subprocess
from pathlib import Path

from repro.support.errors import HarnessError, UsageError, near_matches
from repro.support.text import one_line, without_credentials

# Set while a hook runs. They would point every command at the hook's repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitFailed(UsageError):
    """Its text is git's own."""


class Repository:
    def __init__(self, folder: Path, is_a_mirror: bool = False) -> None:
        self.folder = folder
        # With safe.bareRepository=explicit, git does not find a bare repository by its folder.
        self._place = ["--git-dir=."] if is_a_mirror else []

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *self._place, *arguments], input=stdin, env=env, capture_output=True
            )
        except FileNotFoundError as error:
            raise HarnessError("git is not installed. Install it, then run again.") from error
        if done.returncode:
            raise GitFailed(one_line(without_credentials(done.stderr.decode(errors="replace")))[:300].rstrip("."))
        return done.stdout

    def lines(self, *arguments: str) -> list[str]:
        return self.run(*arguments).decode(errors="replace").splitlines()

    def find(self, ref: str) -> str | None:
        """The full id of the commit, if there is one."""
        try:
            return self.lines("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")[0]
        except GitFailed as error:
            if str(error).startswith("fatal"):
                raise UsageError(f"Cannot read {self.folder} with git: {error}. Name a git checkout.") from error
            return None

    def commit(self, ref: str) -> str:
        if found := self.find(ref) or self.find(f"origin/{ref}"):
            return found
        refs = self.lines("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes")
        raise UsageError(f"The source has no ref {ref}.{near_matches(ref, refs) or ' Name a branch, tag or commit.'}")

    def merge_base(self, one: str, other: str) -> str | None:
        try:
            return self.lines("merge-base", one, other)[0]
        except GitFailed:
            return None

    def parents(self, commit: str) -> list[str]:
        return self.lines("rev-parse", f"{commit}^@")

    def describe(self, commit: str, form: str) -> str:
        return "".join(self.lines("rev-list", "--max-count=1", f"--format={form}", commit, "--")[1:2])

    def path_between(self, base: str, head: str) -> list[str]:
        """Commits from base to head, each a parent of the next: a first parent wherever one leads to base."""
        listed = [
            line.split() for line in self.lines("rev-list", "--parents", "--ancestry-path", f"{base}..{head}", "--")
        ]
        parents = {commit: others for commit, *others in listed}
        path = [head]
        while path[-1] != base:
            if path[-1] not in parents:
                raise UsageError(f"{base[:12]} is not an ancestor of {head[:12]}. Give the older commit as --base.")
            path.append(next(parent for parent in parents[path[-1]] if parent == base or parent in parents))
        return path[::-1]

    def blobs(self, ids: list[str]) -> list[bytes]:
        output = self.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in ids).encode())
        contents, start = [], 0
        for blob in ids:
            body = output.index(b"\n", start) + 1
            size = output[start:body].split()[-1]
            if not size.isdigit():
                raise UsageError(f"The source lacks the object {blob[:12]}. Use a whole clone.")
            contents.append(output[body : body + int(size)])
            start = body + int(size) + 1
        return contents
