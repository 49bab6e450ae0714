"""A made-up machine for the gate to judge calls on."""

from workyard.policy.boundary import Boundary, Zone
from workyard.policy.gate import Policy, judge
from workyard.values.terms import Access

ROOT = "/home/me/project"
SCRATCH = "/data/work/talk/tmp"
GUARDS = ("safe", "balanced", "auto")


def boundary_for(access):
    if access.profile == "unconfined":
        return Boundary(ROOT, SCRATCH, (Zone("/", "write", "outside"),))
    mode = "read" if access.profile == "read-only" else "write"
    outside = {"none": "hidden", "read": "read", "read-write": "write"}[access.outside]
    zones = (
        Zone(ROOT, mode, "workspace"),
        Zone(f"{ROOT}/.git/hooks", "read", "git"),
        Zone("/data", "hidden", "state"),
        Zone("/data/work/talk", "read", "scratch"),
        Zone(SCRATCH, "write", "scratch"),
        Zone("/home/me/.ssh", "hidden", "credentials"),
        Zone("/usr", "read", "system"),
        *(Zone(folder, mode, "extra") for folder in access.folders),
        *([] if outside == "hidden" else [Zone("/", outside, "outside")]),
    )
    return Boundary(ROOT, SCRATCH, zones)


def verdict_on(effect, guard="safe", *, rules=(), sandboxed=True, approved=(), project_hosts=(), **access):
    access = Access(**access)
    tools = frozenset({"tool"})
    allowed = tuple(rules), frozenset(approved), project_hosts
    policy = Policy(tools, access, boundary_for(access), sandboxed, guard, *allowed)
    return judge("tool", effect, policy)
