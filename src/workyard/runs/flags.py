"""Changed files that may run later."""

from workyard.operations import Services
from workyard.values import Span, Value


class Flag(Value):
    path: str
    reason: str


async def flags_of(services: Services, root: str | None, span: Span | None) -> list[Flag]:
    return []
