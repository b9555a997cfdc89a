"""What users ask of three libraries: one on TensorFlow, one on PyTorch, and one on neither."""

import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from repro.model.artifacts import Release
from repro.packages import archives, unpack
from repro.packages.cache import Cache
from repro.packages.declarations import declarations_of

COMMITS = 128
FIXED_AT = 45
_PROJECT = """\
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
[project]
name = "{name}"
version = "{version}"
dependencies = {needs!r}
[tool.setuptools.package-data]
"*" = ["*"]
"""


@dataclass(frozen=True)
class Question:
    library: str
    across: str
    script: str
    """It fails on some of those releases, and on `release` until `fix` is made."""
    release: str
    fix: tuple[str, str, str]
    """A file, a text in it, and what replaces that."""
    stack: str | None = None
    adds: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        return [*([f"--stack={self.stack}"] if self.stack else []), *(f"--with={one}" for one in self.adds)]


QUESTIONS = {
    "TensorFlow": Question(
        "stable-baselines",
        ">=2",
        (Path(__file__).parents[1] / "docs/examples/close.py").read_text(),
        "2.4.1",
        (
            "stable_baselines/common/vec_env/dummy_vec_env.py",
            "def close(self):\n        return",
            "def close(self):\n        [env.close() for env in self.envs]",
        ),
    ),
    "PyTorch": Question(
        "stable-baselines3",
        ">=2",
        "from stable_baselines3 import A2C\n"
        "from stable_baselines3.common.callbacks import CallbackList, EvalCallback, StopTrainingOnRewardThreshold\n"
        "from stable_baselines3.common.env_util import make_vec_env\n\n"
        "stop = CallbackList([StopTrainingOnRewardThreshold(1)])\n"
        "evaluation = EvalCallback(make_vec_env('CartPole-v1'), stop, n_eval_episodes=1, eval_freq=2)\n"
        "assert A2C('MlpPolicy', 'CartPole-v1').learn(10, evaluation).num_timesteps == 2\n",
        "2.3.2",
        (
            "stable_baselines3/common/callbacks.py",
            "            callback.init_callback(self.model)\n",
            "            callback.init_callback(self.model)\n            callback.parent = self.parent\n",
        ),
        # As a user's loop would, all releases get one PyTorch and one Gymnasium.
        stack="torch2.5",
        adds=("gymnasium==0.29.1",),
    ),
    "neither": Question(
        "gymnasium",
        ">=0.28.1",
        "from gymnasium.spaces import MultiDiscrete\n\nassert MultiDiscrete([5, 5]) != MultiDiscrete([5, 5, 5])\n",
        "0.29.1",
        (
            "gymnasium/spaces/multi_discrete.py",
            "            and np.all(self.nvec == other.nvec)\n",
            "            and self.shape == other.shape\n            and np.all(self.nvec == other.nvec)\n",
        ),
    ),
}


class History:
    """A repository made of the release's files. Each commit changes the library, and one makes the fix.

    The tags are `first`, `base`, `head`, which has the fix, and `last`."""

    def __init__(self, folder: Path, cache: Cache, question: Question, release: Release) -> None:
        archive = archives.with_hash(cache, max(release.files, key=lambda file: file.is_wheel))
        path, (place, old, new) = archives.fetch(cache, archive), question.fix
        self.folder, self._package = folder, place.partition("/")[0]
        listed = unpack.members(path) if archive.is_wheel else unpack.importable_files(path)
        files = {name: content for name, content in listed if name.startswith(f"{self._package}/")}
        needs = declarations_of(cache, archive).requirements(question.library, "3.10") if archive.is_wheel else []
        settings = _PROJECT.format(name=question.library, version=release.version, needs=needs)
        self.files = files | {"pyproject.toml": settings.encode()}
        assert files[place].count(old.encode()) == 1
        self._fix = {place: files[place].replace(old.encode(), new.encode())}
        self._day = int(datetime.fromisoformat(f"{release.date}T12:00Z").timestamp())
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        self.rewrite()

    def rewrite(self) -> None:
        """No cache has seen any of the new commits."""
        stream, mark = b"reset refs/heads/line\n\n", uuid4().hex
        for number in range(COMMITS):
            changed = {f"{self._package}/revision.py": f"MARK = '{mark} {number}'\n".encode()}
            stream += self._commit(self._fix if number == FIXED_AT else changed | ({} if number else self.files))
            if tag := {0: "first", FIXED_AT - 1: "base", FIXED_AT: "head", COMMITS - 1: "last"}.get(number):
                stream += f"reset refs/tags/{tag}\nfrom refs/heads/line\n\n".encode()
        self._write(stream)

    def amend(self, changed: dict[str, bytes] | None = None) -> None:
        """A new head on the same base, as when a pull request is updated. By default it has the fix."""
        fix = changed or {name: content + f"# {uuid4().hex}\n".encode() for name, content in self._fix.items()}
        start = b"reset refs/heads/line\nfrom refs/tags/base^0\n\n"
        self._write(start + self._commit(fix) + b"reset refs/tags/head\nfrom refs/heads/line\n\n")

    def _commit(self, changed: dict[str, bytes]) -> bytes:
        edits = (b"M 100644 inline %s\ndata %d\n%s" % (name.encode(), len(new), new) for name, new in changed.items())
        return f"commit refs/heads/line\ncommitter <> {self._day} +0000\ndata 6\nchange\n".encode() + b"".join(edits)

    def _write(self, stream: bytes) -> None:
        subprocess.run(["git", "-C", self.folder, "fast-import", "--quiet", "--force"], input=stream, check=True)
