"""`repro comment` and the Action's commands, against a stand-in for GitHub's REST API."""

import json
import os
import re
from pathlib import Path

import pytest
from github_stand_in import GitHub
from markdown_it import MarkdownIt
from toy import REPRO, SCRIPT, assert_one_line

from repro.issues.github import MARKER

ACTION = (Path(__file__).parents[2] / "action.yml").read_text()
FORK = {"full_name": "stranger/toylib", "owner": {"login": "stranger"}}
EVENT = {
    "repository": {"full_name": "toy/toylib", "owner": {"login": "toy"}},
    "workflow_run": {"head_sha": "tip", "head_branch": "fix", "head_repository": FORK, "pull_requests": []},
}
HOSTILE = "@everyone <img src=x> [a](http://b.invalid) ```\n# heading"
SUMMARY = {
    "outcome": "closes",
    "reason": HOSTILE,
    "evidence": HOSTILE,
    "rows": [[HOSTILE] * 3] * 500,
    "command": HOSTILE,
}
SUMMARY |= {"failures": [[HOSTILE, HOSTILE * 9000]] * 9, "facts": [[HOSTILE, "&" * 90000]] * 9, "notes": [HOSTILE] * 99}


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def post(project, github):
    project.write("event.json", json.dumps(EVENT))

    def run(token="secret", **changes):
        project.write("answer.json", json.dumps({"summary": SUMMARY | changes}))
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": token, "GH_TOKEN": ""}
        return project.repro("comment", "answer.json", "--post=event.json", env=env)

    return run


def test_one_comment_is_kept_up_to_date_past_paging_a_rate_limit_and_an_impostor(post, github):
    for _ in range(130):
        github.add("stranger", f"{MARKER} not ours")
    github.limited = 1
    assert post().returncode == post(outcome="breaks").returncode == 0
    assert len(github.comments) == 131 and github.comments[-1]["body"].startswith(f"{MARKER}\n**breaks**")
    assert {comment["body"] for comment in github.comments[:-1]} == {f"{MARKER} not ours"}


def test_what_the_other_job_wrote_stays_text(post, github):
    post()
    tokens = MarkdownIt("commonmark").enable("table").parse(github.comments[0]["body"].removeprefix(MARKER))
    inline = [child for token in tokens for child in token.children or []]
    assert not {token.type for token in (*tokens, *inline)} & {
        "html_block",
        "html_inline",
        "link_open",
        "image",
        "heading_open",
    }
    assert "@everyone" not in "".join(child.content for child in inline)


def test_the_answer_for_an_older_commit_is_not_posted(post, github):
    github.tip = "newer"
    assert post().returncode == 0 and not github.comments


def test_a_missing_or_refused_token_and_a_forged_outcome_get_one_line(post, github):
    assert_one_line(post(token=""), 2, "GITHUB_TOKEN")
    assert_one_line(post(token="wrong"), 3, "401", "pull-requests: write")
    assert_one_line(post(outcome="@everyone"), 2, "answer.json")
    assert not github.comments


@pytest.mark.parametrize(("value", "outcome", "code"), [(1, "closes", 0), (0, "still-open", 0), (2, "breaks", 1)])
def test_the_actions_commands_fail_only_on_breaks(make_project, repo, github, value, outcome, code):
    project = make_project({})
    repo.commit("VALUE = 0\n", **{"test_it.py": "import toylib\ndef test_old(): assert toylib.VALUE < 2\n"})
    with (repo.folder / "test_it.py").open("a") as tests:
        tests.write("def test_new(): assert toylib.VALUE == 1\n")
    repo.commit(f"VALUE = {value}  # changed\n")
    repo.git("update-ref", "refs/remotes/pull/7/merge", "HEAD")
    assert steps(project, github, ("check", "comment"), cwd=repo.folder) == [code, 0]
    assert (project.folder / "summary.md").read_text().startswith(f"**{outcome}**")
    assert not (repo.folder / "sprung").exists()


def test_the_action_answers_an_issue_in_one_comment_whether_or_not_it_is_reproduced(make_project, github):
    project = make_project({})
    project.write("event.json", json.dumps({"repository": EVENT["repository"], "issue": {"number": 7}}))
    project.write("repro-answer/placeholder", "")
    (project.folder / "repro-answer/repro-answer.json").symlink_to("../repro-answer.json")
    for body, outcome in (("", "not reproduced"), (f"```\n{SCRIPT}```\nValueError: already trained", "reproduced")):
        github.open(7, "Twice", body, date="2018-01-11")
        assert steps(project, github, ("try", "comment .*--post")) == [0, 0]
        assert [comment["body"].split("**")[1] for comment in github.comments] == [outcome]


def steps(project, github, commands, **options):
    """Runs the Action's first step with each of these `repro` commands, and gives the exit codes."""
    env = github.env | {"GITHUB_TOKEN": "secret", "GITHUB_REPOSITORY": "toy/toylib", "NUMBER": "7"}
    env |= {"RUNNER_TEMP": str(project.folder), "GITHUB_STEP_SUMMARY": str(project.folder / "summary.md")}
    env |= {"PATH": f"{REPRO.parent}:{os.environ['PATH']}", "GITHUB_EVENT_PATH": "event.json"}
    env |= {"DOCKER_HOST": "unix:///nowhere.sock", "TITLE": "$(touch sprung)", "BODY": ""}
    lines = [re.search(rf"run: (repro {command}.*)", ACTION)[1] for command in commands]
    return [project.run("bash", "-ec", line, env=env, **options).returncode for line in lines]
