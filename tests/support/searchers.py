"""SearXNG, Brave Search and Tavily on loopback, each under a path of its name."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Searchers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", "search-canary"
        self.pages = [("Otters", "https://zoo.example/otters", "They hold hands.")]
        self.queries = []
        self.answer = None
        """A status and a body, to send whatever is asked."""

    def searxng(self, given, headers):
        if given.get("format") != "json":
            return 200, "<html>"
        return 200, {"results": self._found(given["q"], "content"), "unresponsive_engines": []}

    def brave(self, given, headers):
        if headers["X-Subscription-Token"] != self.key:
            return 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "The token is invalid."}}
        found = self._found(given["q"], "description")
        return 200, {"type": "search"} | ({"web": {"results": found}} if found else {})

    def tavily(self, given, headers):
        if headers["Authorization"] != f"Bearer {self.key}":
            return 401, {"detail": {"error": f"Unauthorized: {headers['Authorization']}"}}
        return 200, {"results": self._found(given["query"], "content")}

    def _found(self, query, snippet):
        self.queries.append(query)
        return [{"title": title, "url": url, snippet: text} for title, url, text in self.pages]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        routes = {"/searxng/search": self.server.searxng, "/brave/res/v1/web/search": self.server.brave}
        self._serve(routes, dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._serve({"/tavily/search": self.server.tavily}, given)

    def _serve(self, routes, given):
        route = routes.get(urlsplit(self.path).path, lambda *_: (404, "Not found"))
        status, body = self.server.answer or route(given, self.headers)
        self.send_response(status)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


@contextmanager
def searching():
    with Searchers() as searchers:
        threading.Thread(target=searchers.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield searchers
        finally:
            searchers.shutdown()
