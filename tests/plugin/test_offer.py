"""The nightly's last step, with real git and a stand-in for `gh` that notes its calls."""

import os
import subprocess
from pathlib import Path

from toy import Repo

OFFER = Path(__file__).parents[2] / ".ci/offer-matrix"


def test_only_a_changed_matrix_is_offered_and_an_open_offer_is_edited(tmp_path, repo):
    origin, made = Repo(tmp_path / "origin"), Repo(tmp_path / "artifact")
    start = repo.commit(**{"repro/matrix/matrix.toml": "old", "repro/code.py": "ours"})
    repo.git("remote", "add", "origin", str(origin.folder))
    gh = tmp_path / "gh"
    gh.write_text('#!/bin/sh\nif [ "$2" = list ]; then echo "$OPEN"; else echo "$2 $3"; fi\n')
    gh.chmod(0o755)

    def offered(matrix, news="Added", number=""):
        repo.git("reset", "--quiet", "--hard", start)
        made.write(**{"repro/matrix/matrix.toml": matrix, "repro/code.py": "theirs", "news.md": news})
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "OPEN": number, "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output([OFFER, made.folder], cwd=repo.folder, env=env, text=True).strip()

    assert (offered("old"), offered("half done", news=""), origin.git("branch")) == ("", "", "")
    assert (offered("new"), offered("newer", number="7")) == ("create --head", "edit 7")
    assert [origin.git("show", f"new-releases:repro/{name}") for name in ("matrix/matrix.toml", "code.py")] == [
        "newer",
        "ours",
    ]
