"""Repositories to test against: a bare one, and a stand-in on loopback for the GitHub that hosts it.

The stand-in speaks Git's smart HTTP through `git http-backend`. Its API follows GitHub's REST documentation
for pull requests, check runs and commit statuses, under `/api/v3` as on an Enterprise server.
"""

import json
import os
import re
import subprocess
import threading
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "ghp_sesame0123456789"
_ENVIRON = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, feed=""):
    command = ["git", "-c", "user.name=Colleague", "-c", "user.email=colleague@example.com", *arguments]
    ran = subprocess.run(command, cwd=folder, env=_ENVIRON, input=feed, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


class Bare:
    """It starts with a README.md on `main`, unless it is to be empty."""

    def __init__(self, path, *, empty=False):
        self.path, self.url = path, str(path)
        path.mkdir(parents=True)
        git(path, "init", "--quiet", "--bare", "--initial-branch=main")
        if not empty:
            self.commit("main", "README.md", "Hello\n")

    @property
    def branches(self):
        listed = git(self.path, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads")
        return dict(line.split() for line in listed.splitlines())

    def commit(self, branch, name, text):
        """As someone else would, who adds a file. A new branch starts from `main`."""
        parent = self.branches.get(branch) or self.branches.get("main")
        listed = git(self.path, "ls-tree", parent) + "\n" if parent else ""
        blob = git(self.path, "hash-object", "-w", "--stdin", feed=text)
        tree = git(self.path, "mktree", feed=f"{listed}100644 blob {blob}\t{name}\n")
        made = git(self.path, "commit-tree", tree, "-m", f"Add {name}", *(["-p", parent] if parent else []))
        git(self.path, "update-ref", f"refs/heads/{branch}", made)
        return made


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        url, host = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        scheme, _, secret = self.headers.get("Authorization", "").partition(" ")
        if scheme == "Basic":
            secret = b64decode(secret).decode().partition(":")[2]
        host.secrets.add(secret)
        if url.path.startswith("/api/v3/"):
            asked = json.loads(body) if body else dict(parse_qsl(url.query))
            found = host.api(self.command, url.path, asked) if secret == TOKEN else None
            status, answer = found or (401, {"message": "Bad credentials"})
            self.answer(status, {"Content-Type": "application/json"}, json.dumps(answer).encode())
        elif secret == TOKEN or (host.public and "receive-pack" not in self.path):
            self.speak_git(url, body)
        else:
            self.answer(401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b"")

    do_GET = do_POST = do_PUT = serve  # noqa: N815

    def speak_git(self, url, body):
        variables = _ENVIRON | {
            "GIT_PROJECT_ROOT": str(self.server.bare.path.parent.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "someone",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], env=variables, input=body, capture_output=True
        ).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.answer(int(headers.pop("Status", "200")[:3]), headers, content)

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class GitHost(ThreadingHTTPServer):
    """It hosts `acme/lib`, which is private unless `public` is set."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bare = Bare(folder / "acme" / "lib.git")
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/acme/lib.git"
        self.public = False
        self.secrets = set()
        """Every one that it was sent."""
        self.pulls = []
        self.check_runs = {}
        """The conclusion of each by name, or `None` while it runs."""
        self.statuses = {}
        self.methods = ["merge", "squash", "rebase"]
        self.before_merge = lambda: None

    def api(self, method, path, asked):
        route = f"{method} {path.removeprefix('/api/v3/repos/acme/lib')}".strip()
        if route == "GET":
            keys = {
                "allow_merge_commit": "merge",
                "allow_squash_merge": "squash",
                "allow_rebase_merge": "rebase",
            }
            return 200, {"default_branch": "main"} | {key: name in self.methods for key, name in keys.items()}
        if route == "GET /pulls":
            return 200, self._list(asked)
        if route == "POST /pulls":
            return self._open(asked)
        if found := re.fullmatch(r"PUT /pulls/(\d+)/merge", route):
            return self._merge(self.pulls[int(found[1]) - 1], asked)
        if re.fullmatch(r"GET /commits/\w+/check-runs", route):
            runs = [
                {"name": name, "status": "completed" if end else "in_progress", "conclusion": end}
                for name, end in self.check_runs.items()
            ]
            return 200, _page("check_runs", runs, asked)
        if re.fullmatch(r"GET /commits/\w+/status", route):
            states = set(self.statuses.values())
            state = (
                "failure"
                if states & {"error", "failure"}
                else "success"
                if states == {"success"}
                else "pending"
            )
            statuses = [{"context": name, "state": state} for name, state in self.statuses.items()]
            return 200, {"state": state} | _page("statuses", statuses, asked)
        return 404, {"message": "Not Found"}

    def _shown(self, pull):
        ends = {end: {"ref": pull[end], "sha": self.bare.branches[pull[end]]} for end in ("head", "base")}
        return pull | ends | {"html_url": f"{self.origin}/acme/lib/pull/{pull['number']}"}

    def _list(self, asked):
        def matches(pull):
            has = {"head": f"acme:{pull['head']}", "base": pull["base"]}
            fits = all(asked.get(key, value) == value for key, value in has.items())
            return fits and asked.get("state", "open") in ("all", pull["state"])

        return [self._shown(pull) for pull in reversed(self.pulls) if matches(pull)]

    def _open(self, asked):
        for end in "head", "base":
            if asked[end] not in self.bare.branches:
                return _invalid(field=end, code="invalid")
        if self._list({"head": f"acme:{asked['head']}", "base": asked["base"]}):
            return _invalid(code="custom", message=f"A pull request already exists for acme:{asked['head']}.")
        self.pulls.append(asked | {"number": len(self.pulls) + 1, "state": "open", "merged_at": None})
        return 201, self._shown(self.pulls[-1])

    def _merge(self, pull, asked):
        self.before_merge()
        head = self.bare.branches[pull["head"]]
        if pull["state"] != "open" or asked.get("merge_method", "merge") not in self.methods:
            return 405, {"message": "Pull Request is not mergeable"}
        if asked.get("sha", head) != head:
            return 409, {"message": "Head branch was modified. Review and try the merge again."}
        parents = ("-p", pull["base"], "-p", head)
        made = git(self.bare.path, "commit-tree", f"{head}^{{tree}}", *parents, "-m", pull["title"])
        git(self.bare.path, "update-ref", f"refs/heads/{pull['base']}", made)
        pull |= {"state": "closed", "merged_at": "2030-01-01T00:00:00Z"}
        return 200, {"sha": made, "merged": True, "message": "Pull Request successfully merged"}


def _invalid(**error):
    return 422, {"message": "Validation Failed", "errors": [{"resource": "PullRequest", **error}]}


def _page(key, items, asked):
    size, page = min(int(asked.get("per_page", 30)), 100), int(asked.get("page", 1))
    return {"total_count": len(items), key: items[(page - 1) * size : page * size]}


@contextmanager
def hosting(folder):
    with GitHost(folder) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()
