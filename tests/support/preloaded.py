"""What a forked `workyard` finds already done. Nothing here may start a thread or open a file or a socket."""

import gc
from functools import cache
from importlib import import_module

from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from workyard.projects import passwords
from workyard.server import api
from workyard.values import Value

MODULES = (
    "alembic.command",
    "alembic.config",
    "genai_prices.data",
    "openai.resources.chat",
    "openai.resources.responses",
    "pydantic_ai.models.anthropic",
    "pytest",  # each fork imports the main module of the process that asked for it
    "sqlalchemy.dialects.sqlite",
    "workyard.cli.follow",
    "workyard.cluster.reaching",
    "workyard.models.chat",
    "workyard.models.connect",
    "workyard.server.serve",
    "workyard.store.notifying",
)


def _build(model):
    model.model_rebuild()
    for subclass in model.__subclasses__():
        _build(subclass)


gc.disable()
for name in MODULES:
    import_module(name)
passwords._hasher = lambda: PasswordHasher.from_parameters(CHEAPEST)
api.describe_api = cache(api.describe_api)  # a process serves only once
api.describe_api().openapi()
_build(Value)
gc.freeze()
gc.enable()
