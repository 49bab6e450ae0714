"""The agent's init script joins a turn as a pending call. From there on it is treated as any other."""

from dataclasses import replace

from workyard.engine.kit import Kit
from workyard.engine.turn import Turn
from workyard.events import INIT_SCRIPT, InitScriptDue
from workyard.policy.effects import Effect
from workyard.policy.gate import Policy, judge
from workyard.store.schema import new_id
from workyard.values import Verdict

_UNCONFINED = "Here it could change things outside the workspace, so it never runs unasked."


async def add_init_script(kit: Kit, turn: Turn) -> bool:
    """False if none is due."""
    script = None if turn.steps else await kit.init_script_due()
    if script is None or script == kit.state.failed_script:
        return False
    await kit.equip()  # someone who may not take a step gets no script either
    await kit.journal.append(
        InitScriptDue(call=new_id("init"), script=script, turn=turn.number, first_in=kit.journal.id)
    )
    return True


def judge_init_script(effect: Effect, policy: Policy, no_shell: str | None) -> Verdict:
    """The gate's verdict on it as a command, made stricter: its editor need not be the one who runs it."""
    access = policy.access
    if no_shell:
        return Verdict(action="refuse", layer="grants", rule="not-granted", reason=_skipped(no_shell))
    if access.profile == "read-only":
        reason = _skipped("This conversation may only read.")
        return Verdict(action="refuse", layer="access", rule="init-script", reason=reason)
    if not policy.sandboxed or access.profile == "unconfined" or access.outside == "read-write":
        if policy.guard == "auto":
            reason = _skipped(f"{_UNCONFINED} The Auto guard asks nobody.")
            return Verdict(action="refuse", layer="guard", rule="init-script", reason=reason)
        verdict = Verdict(action="ask", layer="guard", rule="init-script", reason=_UNCONFINED)
    else:
        verdict = judge(INIT_SCRIPT, effect, replace(policy, tools=frozenset([INIT_SCRIPT])))
    return verdict.model_copy(update={"reason": f"This is the agent's init script. {verdict.reason}"})


def _skipped(why: str) -> str:
    return f"The init script was skipped. {why}"
