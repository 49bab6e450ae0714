"""Sends generated requests to a furnished server. It runs in a cell, and so does the server."""

import http.client
import json
import multiprocessing
import random
from collections import Counter, defaultdict
from contextlib import closing, nullcontext, suppress
from ipaddress import IPv4Address
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, urlencode

import hypothesis
import schemathesis
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture import providers
from schemathesis import GenerationMode
from schemathesis.core import NOT_SET, NotSet

from tests.server.protection.test_every_route import furnished_server
from tests.soak.needs import Given, needs_of
from tests.support import forks, postgres
from tests.support.schemas import inputs, operations
from tests.support.yard import PATIENCE_S, THOROUGH, Yard
from workyard.server import api

AWKWARD = {
    "string": [
        "a\0b",
        "a\ud800",
        "",
        " ",
        "x" * 5_000,
        "../..",
        "~x",
        "%s{0}\\\n",
        "http://[",
        "http://\u2100:9999999",
    ],
    "date-time": ["0001-01-01T00:00+14:00", "9999-12-31T23:59-14:00"],
    "integer": [2**31, 2**63, -(2**63) - 1, 10**400, -1, 0],
    "number": [float("inf"), float("nan"), 1e308, 10**400, -1],
    "object": [{"a\0\ud800": ["\0\ud800", float("nan"), 10**400]}, json.loads("[" * 300 + "]" * 300)],
}
"""What random examples of a schema seldom or never hold."""
_NUMBERS = count()


class Change(NamedTuple):
    """What a request has in place of an operation's valid sample."""

    path: dict = {}  # noqa: RUF012
    query: dict = {}  # noqa: RUF012
    body: object = NOT_SET


def fuzz(folder, databases, seed, examples, awkward):
    """Returns the server errors, and a count by operation, status and whether the sample was changed."""
    providers.is_local_module_file = lambda _: False
    forks._FORKS, forks._Passed = multiprocessing.get_context("fork"), int  # the fork server is outside
    Yard.forks = True
    document, errors, statuses = api.describe_api().openapi(), [], Counter()
    changes = dict(_changes(document, seed, examples, awkward))
    for kind, url in databases.items():
        postgres.if_wanted = lambda url=url: url
        (folder / kind).mkdir()
        try:
            with (
                furnished_server(folder / kind) as world,
                needs_of(world) if THOROUGH or not url else nullcontext() as needs,  # they are slow to meet
            ):
                sending, changes = changes, defaultdict(list)
                for name, change, request, status in _send_all(world, needs, sending):
                    statuses[name, status, change != Change()] += 1
                    if (
                        status != 400 and change != Change()
                    ):  # the rest would tell nothing new of the next one
                        changes[name].append(change)
                    if status >= 500:
                        errors.append(f"{kind}: {name}: {ascii(request)[:500]}")
        except AssertionError as logged:
            errors.append(f"{kind}: {logged}")
    return errors, statuses


def _changes(document, seed, examples, awkward):
    chance = random.Random(seed)
    for _, _, declared in operations(document):
        declared.pop("security", None)  # or tokens would be generated
    schema = schemathesis.openapi.from_dict(document)
    schema.config.generation.codec = None  # which lets lone surrogates in
    for _, _, declared in operations(document):
        odd = [Change(**{place: value}) for place, value in inputs(document, declared, _awkward_values)]
        made = _generated(schema.find_operation_by_id(declared["operationId"]), examples, seed)
        yield declared["operationId"], [*chance.sample(odd, min(awkward, len(odd))), *made, Change()]


def _generated(operation, examples, seed):
    """Schemathesis's, which fit the schema or break it. A path's ids stay real if there is other input."""
    changes, only_path = [], not (operation.body or operation.query)
    modes = [GenerationMode.POSITIVE] if only_path else [*GenerationMode]
    for mode in random.Random(f"{seed} {operation.label}").choices(modes) if examples == 1 else modes:

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples + 1,  # the first is always the plainest
            phases=[hypothesis.Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(mode))
        def collect(case):
            change = (
                Change(case.path_parameters or {}) if only_path else Change({}, case.query or {}, case.body)
            )
            changes.append(change)

        with suppress(Unsatisfiable):
            collect()
    return changes[1:]


def _awkward_values(schema):
    kind = schema.get("type", "object")
    yield from AWKWARD.get(schema.get("format"), AWKWARD.get(kind, ()))
    if isinstance(schema.get("additionalProperties"), dict):
        yield from ({key: "a"} for key in AWKWARD["string"])


def _send_all(world, needs, changes):
    """In the samples' order, so that each thing is deleted only once it has been used."""
    token = world.server.owner.ok("POST", "/tokens", {"name": "Fuzzing"})["token"]
    with closing(http.client.HTTPConnection("127.0.0.1", world.server.port, timeout=PATIENCE_S)) as server:
        for name, sample in world.samples.items():
            given = None
            for change in changes[name]:
                if given is None or change == Change():
                    given = getattr(needs, name, Given)()
                address = IPv4Address("127.1.0.0") + next(_NUMBERS)  # or guesses would soon get only 429
                headers = {"Content-Type": "application/json", "X-Forwarded-For": str(address)}
                if given.by:
                    [cookie] = map("=".join, given.by.cookies.items())
                    headers |= {"Cookie": cookie, "X-Workyard": "1"}
                else:
                    headers["Authorization"] = f"Bearer {token}"
                server.request(*(request := _request(world, name, sample, given, change)), headers)
                response = server.getresponse()
                if name == "stream" or response.status >= 500 or response.status == 413:
                    server.close()
                else:
                    response.read()
                if response.status < 300 or response.status == 429:  # it may be used up
                    given = None
                yield name, change, request, response.status


def _request(world, name, sample, given, change):
    route = world.routes[name]
    ids = world.ids | {name: world.ids[meant] for name, meant in sample.ids.items()} | given.ids
    valid = sample.body | given.body if given.body else sample.body
    if route.method == "POST" and isinstance(valid, dict) and "name" in valid.keys() - given.body:
        valid = valid | {"name": f"new{next(_NUMBERS)}"}  # or only the first would be made
    odd = change.path.items()
    path = route.path.format(
        **ids | {name: quote(str(value), "", errors="surrogatepass") for name, value in odd}
    )
    query = urlencode(_over(sample.query, change.query, ids), doseq=True, errors="surrogatepass")
    body = valid if isinstance(change.body, NotSet) else _over(valid, change.body, ids | given.body)
    body = getattr(body, "data", body)  # schemathesis wraps bytes
    return (
        route.method,
        f"{path}?{query}",
        body if isinstance(body, bytes | None) else json.dumps(body, default=repr),
    )


def _over(valid, generated, ids):
    """A generated id would name nothing, so it gives way to a real one. An awkward one stays."""
    if not (isinstance(valid, dict) and isinstance(generated, dict)):
        return generated
    merged = valid | {name: _over(valid.get(name), value, ids) for name, value in generated.items()}
    made_up = (
        name for name, value in generated.items() if isinstance(value, str) and value not in AWKWARD["string"]
    )
    return merged | {name: ids[name] for name in made_up if name in ids}
