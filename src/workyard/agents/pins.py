"""Documents that an editor has pinned to an agent."""

from sqlalchemy import Connection


def pins_for_prompt(db: Connection, agent: str) -> dict[str, str]:
    """By name, each as the model is sent it."""
    return {}
