"""A pull request is exactly its own change, or it is not guessed at."""

import pytest

from repro.packages.cache import Cache
from repro.sources.checkouts import Checkout
from repro.sources.pull_requests import UnknownChange, base_and_head


@pytest.fixture(params=["folder", "url", "clone"])
def sides(request, repo, tmp_path):
    def find(target=None):
        repo.git("switch", "--quiet", "main")
        repo.git("branch", "--quiet", "--delete", "--force", "topic")
        repo.git("clone", "--quiet", "--no-local", ".", str(tmp_path / "clone"))
        source = {"folder": repo.folder, "url": repo.folder.as_uri(), "clone": tmp_path / "clone"}[request.param]
        cache = Cache(tmp_path / "cache")
        return base_and_head(cache, Checkout(cache, str(source), {}), 7, target)

    return find


def start(repo, on="main"):
    """A pull request of two commits. A release branch has somebody else's commit."""
    fork = repo.commit(first="")
    if on != "main":
        repo.git("switch", "--quiet", "--create", on)
        fork = repo.commit(backport="")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(one="")
    tip = repo.commit(two="")
    repo.git("update-ref", "refs/pull/7/head", tip)
    repo.git("switch", "--quiet", on)
    return fork, tip


@pytest.mark.parametrize("branch", ["main", "release"])
@pytest.mark.parametrize("how", ["merged", "merged by hand", "squashed"])
def test_one_that_has_landed_on_any_branch(repo, sides, branch, how):
    start(repo, branch)
    before = repo.commit(meanwhile="")
    if how == "squashed":
        repo.git("merge", "--quiet", "--squash", "topic")
        repo.commit(message="Mend it (#7)")
    else:
        repo.git("merge", "--quiet", "-m", "Merge pull request #7 from a/b" if how == "merged" else "Merge", "topic")
    landed = repo.git("rev-parse", "HEAD")
    repo.commit(later="")
    assert sides() == (before, landed)


@pytest.mark.parametrize("branch", ["main", "release"])
@pytest.mark.parametrize("afterwards", ["nothing", "more commits", "merged into main"])
def test_one_that_was_fast_forwarded_is_not_guessed_at(repo, sides, branch, afterwards):
    start(repo, branch)
    repo.git("merge", "--quiet", "--ff-only", "topic")
    if afterwards != "nothing":
        repo.commit(later="")
    if afterwards == "merged into main":
        repo.git("switch", "--quiet", "main")
        repo.commit(meanwhile="")
        repo.git("merge", "--quiet", "--no-edit", branch)
    with pytest.raises(UnknownChange, match="--base"):
        sides()


def test_the_commit_before_a_fast_forward_can_be_named(repo, sides):
    fork, tip = start(repo)
    repo.git("merge", "--quiet", "--ff-only", "topic")
    assert sides(fork) == (fork, tip)


@pytest.mark.parametrize("has_trial_merge", [True, False])
def test_an_open_one_for_a_release_branch(repo, sides, has_trial_merge):
    fork, tip = start(repo, "release")
    if not has_trial_merge:
        with pytest.raises(UnknownChange, match="release"):
            sides()
        return
    trial = repo.git("commit-tree", "-p", fork, "-p", tip, "-m", "Merge", f"{tip}^{{tree}}")
    repo.git("update-ref", "refs/pull/7/merge", trial)
    assert sides() == (fork, tip)


def test_an_older_commit_with_the_same_number_is_another_repositorys(repo, sides):
    repo.commit(message="Before the fork (#7)")
    assert start(repo) == sides()


def test_a_fast_forward_onto_somebody_elses_commits_is_not_guessed_at_whatever_the_branchs_name(repo, sides):
    repo.commit(first="")
    repo.git("switch", "--quiet", "--create", "next")
    repo.git("commit", "--quiet", "--allow-empty", "--message=Theirs", "--author=other <other@example.invalid>")
    repo.git("switch", "--quiet", "--create", "topic")
    repo.git("update-ref", "refs/pull/7/head", repo.commit(one=""))
    repo.git("branch", "--force", "next", "topic")
    with pytest.raises(UnknownChange, match="next"):
        sides()


@pytest.mark.parametrize("setting", ["safe.bareRepository=explicit", "SHA-256 by default", "SHA-256", "blobless"])
def test_the_users_git_settings(request, tmp_path, monkeypatch, setting):
    if setting == "SHA-256":
        monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repo = request.getfixturevalue("repo")
    repo.commit("FIRST = 1\n")
    fork, tip = start(repo)
    repo.git("branch", "--quiet", "--delete", "--force", "topic")
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = ["--filter=blob:none", "--no-checkout"] if setting == "blobless" else []
    repo.git("clone", "--quiet", *partial, repo.folder.as_uri(), str(tmp_path / "clone"))
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if setting == "SHA-256 by default" else "sha1")
    if "=" in setting:
        (tmp_path / "settings").write_text("[safe]\nbareRepository = explicit\n")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    cache = Cache(tmp_path / "cache")
    for source in (repo.folder.as_uri(), tmp_path / "clone"):
        checkout = Checkout(cache, str(source), {})
        assert base_and_head(cache, checkout, 7, None) == (fork, tip)
        assert [one.subject.id for one in checkout.revisions(fork, tip)] == [fork, tip]


def test_a_branch_may_become_a_folder_of_branches(repo, tmp_path):
    tip, cache = repo.commit("FIRST = 1\n"), Cache(tmp_path / "cache")
    repo.git("branch", "fix")
    Checkout(cache, repo.folder.as_uri(), {})
    repo.git("branch", "--move", "fix", "fix/a")
    assert Checkout(cache, repo.folder.as_uri(), {}).repository.commit("fix/a") == tip
