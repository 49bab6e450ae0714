"""What a person may choose for a conversation. Choices come in layers: settings, folder defaults, flags."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from workyard.errors import InvalidInput
from workyard.models.endpoints import PROVIDERS
from workyard.models.providers import HOW_TO_SET_A_MODEL
from workyard.operations import Body, Caller, Services
from workyard.policy.hosts import parse_entry
from workyard.settings import load_settings
from workyard.values.terms import ENGINES_OWN_MODEL, Access, Budget, ModelChoice
from workyard.words import AccessProfile, Effort, GitLevel, Guard, Network, Outside
from workyard.workspaces.machines import folder_on, is_paired

MAX_LISTED = 200

Listed = Annotated[tuple[str, ...], Field(max_length=MAX_LISTED)]
Count = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Switches = Annotated[dict[Annotated[str, Field(max_length=200)], bool], Field(max_length=500)]

_OF_A_MODEL = {"model", *ModelChoice.model_fields}


class Options(Body):
    """What is left out falls to the layer below. Lists add to it."""

    engine: str | None = None
    """An external coding agent, to which `model` then belongs. A `provider:name` or `base_url` leaves it."""
    model: str | None = None
    base_url: str | None = None
    context_window: Count | None = None
    effort: Effort | Literal["default"] | None = None
    """`default` leaves it to the provider, whatever the layer below has."""
    long_context: bool | None = None
    fast: bool | None = None
    guard: Guard | None = None
    access_profile: AccessProfile | None = None
    network: Network | None = None
    hosts: Listed = ()
    outside: Outside | None = None
    folders: Listed = ()
    git: GitLevel | None = None
    approve_commits: bool | None = None
    env: Listed = ()
    max_steps: Count | None = None
    max_tool_calls: Count | None = None
    max_minutes: Amount | None = None
    max_usd: Amount | None = None
    packages: Switches = Field(default={})
    """Whether each is on, by its name. One that no layer names is on."""

    @field_validator("hosts")
    @classmethod
    def _normalise(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(parse_entry, hosts))

    @field_validator("env")
    @classmethod
    def _names_only(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names):
            raise InvalidInput(
                "--env takes only a variable's name. Export its value before you run Workyard."
            )
        return names

    @classmethod
    def of(cls, model: ModelChoice | None, guard: Guard | None = None) -> Self:
        return (
            cls(guard=guard, model=model.name, **model.model_dump(exclude={"name"}))
            if model
            else cls(guard=guard)
        )

    @classmethod
    def of_access(cls, access: Access) -> Self:
        return cls(access_profile=access.profile, **access.model_dump(exclude={"profile"}))

    @classmethod
    def of_budget(cls, budget: Budget | None) -> Self:
        return cls(**{f"max_{name}": limit for name, limit in budget or ()})

    @classmethod
    def in_variables(cls, environ: Mapping[str, str]) -> Self:
        settings = load_settings(environ)
        return cls(model=settings.model, base_url=settings.base_url, context_window=settings.context_window)

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    async def with_real_folders(self, services: Services, caller: Caller, computer: str) -> "Options":
        """Whoever does not own the computer is refused them, and must not learn what exists."""
        if not (self.folders and (caller.operator or await is_paired(services, computer))):
            return self
        real = [await folder_on(services, computer, folder) for folder in self.folders]
        return self.model_copy(update={"folders": tuple(real)})

    def over(self, below: "Options", *, whole_model: bool = False) -> "Options":
        """Unless it is a `whole_model`, a model's bare name is looked for on the server that `below` has."""
        merged = below.given()
        if self.network == "none":
            merged.pop("hosts", None)
        if self._leaves_engine_of(below, whole_model=whole_model):
            merged = {name: value for name, value in merged.items() if name not in _OF_A_MODEL}
        if self.model and (whole_model or (below.model and self.model != below.model)):
            for name in ("context_window", "long_context", "fast", *["effort"] * whole_model):
                merged.pop(name, None)
            if whole_model or self.model.partition(":")[0] in PROVIDERS:
                merged.pop("base_url", None)
        for name, value in self.given().items():
            if isinstance(value, tuple):
                merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + value))
            else:
                merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
        return Options(**merged)

    def _leaves_engine_of(self, below: "Options", *, whole_model: bool) -> bool:
        """Nothing about a model carries over to another engine, or between one and Workyard's own loop."""
        if self.engine is not None:
            return self.engine != below.engine
        elsewhere = self.model and (whole_model or self.model.partition(":")[0] in PROVIDERS)
        return below.engine is not None and bool(elsewhere or self.base_url)

    def access(self) -> Access:
        given = {name.removeprefix("access_"): value for name, value in self.given().items()}
        return Access(**{name: value for name, value in given.items() if name in Access.model_fields})

    def budget(self) -> Budget:
        return Budget(**{name[4:]: value for name, value in self.given().items() if name.startswith("max_")})

    def packages_off(self) -> tuple[str, ...]:
        return tuple(sorted(name for name, on in self.packages.items() if not on))

    def model_choice(self) -> ModelChoice:
        if not self.model and self.engine is None:
            raise InvalidInput("No model is set up.", tip=HOW_TO_SET_A_MODEL)
        given = {name: value for name, value in self.given().items() if name in ModelChoice.model_fields}
        if self.effort == "default":
            del given["effort"]
        return ModelChoice(name=self.model or ENGINES_OWN_MODEL, **given)
