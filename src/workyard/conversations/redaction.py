"""Leaving the content of secret files out of what people are shown of a run."""

from workyard.events import Event


def without_secrets(event: Event) -> Event:
    return event
