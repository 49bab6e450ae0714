"""An external engine before the gate. None asks about all that it does, so the sandbox is its real limit."""

from collections.abc import Sequence

from workyard.policy.effects import CallsEngine, Effect
from workyard.policy.gate import Policy, judge
from workyard.values.terms import Verdict

UNASKED = Verdict(
    action="run",
    layer="access",
    rule="unasked",
    reason="The engine did this without asking, so only the conversation's access limited it.",
)

_STRICTNESS = {"run": 0, "ask": 1, "refuse": 2}


def why_no_engine(policy: Policy) -> str | None:
    if policy.no_shell or "shell" not in policy.tools:
        why = policy.no_shell or f"The tool shell is not granted here. {policy.withheld.get('shell', '')}"
        return f"An engine runs commands of its own. {why}".rstrip()
    if not policy.sandboxed and policy.access.profile != "unconfined":
        return "This computer has no sandbox, so nothing would hold an engine to the conversation's access."
    return None


def asks_about_commands(policy: Policy) -> bool:
    return judge(None, CallsEngine(), policy).action != "run"


def judge_engine_call(tool: str | None, effects: Sequence[Effect], policy: Policy) -> Verdict:
    """One call may touch several files, and the strictest verdict stands for all."""
    verdicts = [judge(tool, effect, policy) for effect in effects]
    return max(verdicts, key=lambda verdict: _STRICTNESS[verdict.action])
