"""The flags that set a run up."""

import os
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workyard.cli.flags import ModelFlags
from workyard.words import AccessProfile, GitLevel, Merge, Network, Outside, RunMode

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.runs.assigning.planning import NewRun
    from workyard.runs.settings import RunSettings
    from workyard.values.terms import ModelChoice


@dataclass
class RunFlags(ModelFlags):
    run_profile: Annotated[
        str | None, Option("--profile", metavar="NAME", help="A run profile. See `runs profiles`.")
    ]
    mode: Annotated[RunMode | None, Option(help="When you are asked: for each change, for risks, or never.")]
    git: Annotated[GitLevel | None, Option(help="What may be done with Git.")]
    base: Annotated[str | None, Option(metavar="BRANCH", help="What a pull request goes into.")]
    merge: Annotated[Merge | None, Option(help="Ask first, merge when checks pass, or leave it open.")]
    approve_commits: Annotated[bool | None, Option(help="Ask you before each commit.")]
    sign_in: Annotated[
        bool | None,
        Option("--git-sign-in/--no-git-sign-in", help="Use your Git token or this machine's sign-in."),
    ]
    access_profile: Annotated[AccessProfile | None, Option("--access", help="What can be changed.")]
    network: Annotated[Network | None, Option(help="Which hosts can be reached.")]
    hosts: Annotated[
        list[str] | None, Option("--allow-host", metavar="HOST", help="List a host. Repeatable.")
    ]
    outside: Annotated[Outside | None, Option(help="Access outside its folder.")]
    max_steps: Annotated[int | None, Option(metavar="N", help="Model requests.")]
    max_tool_calls: Annotated[int | None, Option(metavar="N", help="Tool calls.")]
    max_minutes: Annotated[float | None, Option(metavar="N", help="Working time.")]
    max_usd: Annotated[float | None, Option(metavar="N", help="Estimated cost.")]
    mark_done: Annotated[bool | None, Option(help="Mark the task done, not ready for review.")]

    async def set_up(
        self, at: "Target", project: str, new: "NewRun", earlier: "RunSettings | None" = None
    ) -> "NewRun":
        """`new`, with only what was given, so that the rest is the run profile's or the earlier run's."""
        from workyard.conversations.options import Options
        from workyard.runs.assigning.enqueuing import plan_run
        from workyard.runs.assigning.planning import NewRun

        given = {name: value for name, value in asdict(self).items() if value is not None}
        model = Options(**{f.name: given.pop(f.name) for f in fields(ModelFlags) if f.name in given})
        limits = Options(**{name: given.pop(name) for name in list(given) if name.startswith("max_")})
        given |= {name: getattr(new, name) for name in new.model_fields_set}
        if limits.given():
            given["budget"] = limits.over(Options.of_budget(earlier.budget if earlier else None)).budget()
        if model.given():
            usual: ModelChoice | None = earlier.model if earlier else None
            if not (usual or model.model or model.base_url or model.engine):
                usual = (await at.api(plan_run, project, NewRun(**given))).settings.model
            below = Options.of(usual) if usual else Options.in_variables(os.environ)
            given["model"] = model.over(below).model_choice()
        return NewRun(**given)
