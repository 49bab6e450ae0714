"""Workyard: hand work to AI agents and trust what comes back.

`Client`, `types` and `extension` are public. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workyard import types
    from workyard.client.client import Client

__all__ = ["Client", "types"]


def __getattr__(name: str) -> Any:
    """They are imported on first use, since every command imports this package."""
    if name == "Client":
        return import_module("workyard.client.client").Client
    if name == "types":
        return import_module("workyard.types")
    raise AttributeError(f"module 'workyard' has no attribute {name!r}")
