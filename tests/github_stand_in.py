"""A stand-in for the part of GitHub's REST API that we use, with paging and rate limits."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.comments, self.issues = f"http://127.0.0.1:{self.server_port}", [], {}
        self.limited, self.is_exhausted, self.tip = 0, False, "tip"
        self.env = {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": "", "GH_TOKEN": ""}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def open(self, number, title, body, date="2018-01-05"):
        url = f"{self.url}/repos/toy/toylib/issues/{number}"
        fields = {"title": title, "body": body, "user": {"login": "reporter"}, "created_at": f"{date}T12:00:00Z"}
        self.issues[number] = {"number": number, "url": url, **fields}

    def add(self, author, body):
        url = f"{self.url}/repos/toy/toylib/issues/comments/{len(self.comments)}"
        self.comments.append(
            {"id": len(self.comments), "url": url, "html_url": url, "user": {"login": author}, "body": body}
        )
        return self.comments[-1]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, url, token = self.server, urlsplit(self.path), self.headers["Authorization"]
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if token != "token secret" and (token or self.command != "GET"):
            return self.reply(401, {"message": "Bad credentials"})
        if server.is_exhausted:
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 3000}
            return self.reply(403, {"message": "API rate limit exceeded for 127.0.0.1."}, headers)
        if server.limited:
            server.limited -= 1
            return self.reply(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": "1"})
        issues = f"{server.url}/repos/toy/toylib/issues"
        if url.path == "/repos/toy/toylib/pulls":
            pull = {"number": 7, "url": f"{server.url}/repos/toy/toylib/pulls/7", "issue_url": f"{issues}/7"}
            return self.reply(200, [pull | {"head": {"sha": server.tip}}] if query["head"] == "stranger:fix" else [])
        if found := re.fullmatch(r"/repos/toy/toylib/issues/(\d+)", url.path):
            issue = server.issues.get(int(found[1]))
            return self.reply(200 if issue else 404, issue or {"message": "Not Found"})
        if self.command == "GET":
            page, size = int(query.get("page", 1)), min(100, int(query.get("per_page", 30)))
            link = {"Link": f'<{server.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
            has_more = page * size < len(server.comments)
            return self.reply(200, server.comments[(page - 1) * size : page * size], link if has_more else {})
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
