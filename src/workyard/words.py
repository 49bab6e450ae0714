"""The choices that people make by name, and plurals. They stand apart so that `--help` loads no library."""

from typing import Literal

Guard = Literal["safe", "balanced", "auto"]
AccessProfile = Literal["read-only", "workspace", "unconfined"]
Network = Literal["none", "listed", "any"]
Outside = Literal["none", "read", "read-write"]
GitLevel = Literal["local", "commit", "push", "pull-request", "full"]
Effort = Literal["off", "low", "medium", "high"]
Backend = Literal["bubblewrap", "landlock", "seatbelt", "none"]
Delivery = Literal["steer", "queue"]
Answer = Literal["approved", "always", "denied", "answered"]
TurnOutcome = Literal["done", "stopped", "failed", "budget_spent"]
Origin = Literal["chat", "run", "delegate", "direct"]
Tier = Literal["low", "medium", "high", "max"]
RunMode = Literal["ask", "review", "unattended"]
CatchUp = Literal["one", "none"]
Merge = Literal["ask", "checks", "leave"]
Trust = Literal["built_in", "installed", "project"]
Scope = Literal["instance", "organization", "project", "agent"]
Permission = Literal[
    "create_agents",
    "assign_tasks",
    "edit_skills",
    "edit_self",
    "spend",
    "commit",
    "pull_requests",
    "external_tools",
]
Feature = Literal[
    "chat",
    "terminal",
    "create_agents",
    "assign",
    "read_workflows",
    "write_workflows",
    "activate_workflows",
    "manage_queue",
    "all_agents",
    "all_conversations",
    "manage_members",
    "limit_spending",
    "manage_webhook",
    "project_grants",
    "manage_packages",
    "audit",
    "rename",
]

SERVER = "server"
"""The id of the computer that holds the installation's first data folder."""


def counted(count: float, noun: str) -> str:
    return f"{count:,.15g} {noun}{'s' * (count != 1)}"
