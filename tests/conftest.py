import os
import shutil
import signal
from pathlib import Path

import pytest
from toy import Index, Project, Repo, toy_wheels

from repro.packages.cache import STORE

# A shell starts background jobs with Ctrl-C ignored, and the runs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def index():
    with Index(toy_wheels()) as server:
        yield server


@pytest.fixture(scope="session")
def env(index, pytestconfig):
    # Kept between runs, so that the interpreters are downloaded once. Its name is awkward on purpose.
    cache = pytestconfig.cache.mkdir("repro") / "caché dir"
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "UV_", "GITHUB_", "GH_"))
    }
    kept["GITHUB_API_URL"] = index.url
    return kept | {"REPRO_CACHE": str(cache), "UV_DEFAULT_INDEX": index.url, "NO_PROXY": "127.0.0.1", "COLUMNS": "200"}


@pytest.fixture
def make_project(tmp_path, env):
    return lambda *arguments, **options: Project(tmp_path / "prøject 1", env, *arguments, **options)


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def own_cache(project, tmp_path):
    """A cache that the test may damage. It starts with the interpreter's downloads, and nothing of the library."""
    assert project.repro("run").returncode == 0
    cache = tmp_path / "own cache"
    shared, store = Path(project.env["REPRO_CACHE"], STORE), cache / STORE
    for archive in [*shared.glob("archives/*/*.conda"), *shared.glob("archives/*/*.bz2")]:
        (store / archive.relative_to(shared)).parent.mkdir(parents=True)
        shutil.copy(archive, store / archive.relative_to(shared))
    shutil.copy(shared / "CACHEDIR.TAG", store)
    project.env["REPRO_CACHE"] = str(cache)
    yield store
    shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "the clöne")
