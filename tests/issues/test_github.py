"""`repro comment` and the Action's commands, against a stand-in for GitHub's REST API."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from markdown_it import MarkdownIt
from toy import REPRO, assert_one_line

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


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, url = self.server, urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.headers["Authorization"] != "token secret":
            return self.reply(401, {"message": "Bad credentials"})
        if server.limited:
            server.limited -= 1
            return self.reply(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": "1"})
        issue = f"{server.url}/repos/toy/toylib/issues"
        if url.path == "/repos/toy/toylib/pulls":
            pull = {"number": 7, "url": f"{server.url}/repos/toy/toylib/pulls/7", "issue_url": f"{issue}/7"}
            return self.reply(200, [pull | {"head": {"sha": server.tip}}] if query["head"] == "stranger:fix" else [])
        if self.command == "GET":
            page, size = int(query.get("page", 1)), min(100, int(query.get("per_page", 30)))
            link = {"Link": f'<{issue}/7/comments?per_page={size}&page={page + 1}>; rel="next"'}
            return self.reply(
                200,
                server.comments[(page - 1) * size : page * size],
                link if page * size < len(server.comments) else {},
            )
        assert len(sent["body"]) <= 65536
        if self.command == "POST":
            return self.reply(201, server.add("github-actions[bot]", sent["body"]))
        comment = server.comments[int(url.path.rpartition("/")[2])]
        comment["body"] = sent["body"]
        return self.reply(200, comment)

    do_GET = do_POST = do_PATCH = answer

    def reply(self, status, data, headers=()):
        body = json.dumps(data).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.comments, self.limited, self.tip = f"http://127.0.0.1:{self.server_port}", [], 0, "tip"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def add(self, author, body):
        url = f"{self.url}/repos/toy/toylib/issues/comments/{len(self.comments)}"
        self.comments.append(
            {"id": len(self.comments), "url": url, "html_url": url, "user": {"login": author}, "body": body}
        )
        return self.comments[-1]


@pytest.fixture
def github():
    with GitHub() as server:
        yield server
        server.shutdown()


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
def test_the_actions_commands_fail_only_on_breaks(make_project, repo, value, outcome, code):
    project = make_project({})
    repo.commit("VALUE = 0\n", **{"test_it.py": "import toylib\ndef test_old(): assert toylib.VALUE < 2\n"})
    with (repo.folder / "test_it.py").open("a") as tests:
        tests.write("def test_new(): assert toylib.VALUE == 1\n")
    repo.commit(f"VALUE = {value}  # changed\n")
    repo.git("clone", "--quiet", ".", str(project.folder / "repro-source"))
    check = re.search(r"run: \|\n((?: {8}.*\n)+)", ACTION)[1].replace("--backend=docker", "")
    summarize = re.search(r"run: (repro comment .*SUMMARY\")", ACTION)[1]
    env = {
        "PATH": f"{REPRO.parent}:{os.environ['PATH']}",
        "TITLE": "$(touch sprung)",
        "BODY": "",
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    assert [project.run("bash", "-ec", step, env=env).returncode for step in (check, summarize)] == [code, 0]
    assert (project.folder / "summary.md").read_text().startswith(f"**{outcome}**") and not (
        project.folder / "sprung"
    ).exists()
