"""Sorts streamed fragments into tool calls, for servers that number and name them loosely."""

import json
from dataclasses import dataclass, field

from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall


@dataclass
class _Call:
    number: int
    id: str | None = None
    name: str | None = None
    arguments: list[str] = field(default_factory=list)

    def ends_before(self, call_id: str | None, name: str | None, arguments: str) -> bool:
        """Some servers repeat the name in every fragment, so a name alone does not start a call."""
        if not (name and self.name):
            return False
        if name != self.name or (call_id and self.id and call_id != self.id):
            return True
        return arguments.lstrip().startswith("{") and self._is_whole()

    def _is_whole(self) -> bool:
        try:
            json.loads("".join(self.arguments))
        except ValueError:
            return False
        return True


class CallFragments:
    def __init__(self) -> None:
        self._count = 0
        self._at_index: dict[int | None, _Call] = {}

    def mend(self, fragment: ChoiceDeltaToolCall) -> None:
        """Give each call an index of its own, its id and name once, and its arguments as text."""
        function = fragment.function
        name = function.name if function else None
        given = (function.arguments if function else None) or ""
        arguments = given if isinstance(given, str) else json.dumps(given)

        call = self._at_index.get(fragment.index)
        if call is None or call.ends_before(fragment.id, name, arguments):
            call = self._at_index[fragment.index] = _Call(self._count)
            self._count += 1

        fragment.index = call.number
        fragment.id = None if call.id else fragment.id
        if function:
            function.name = None if call.name else name
            function.arguments = arguments
        call.id = call.id or fragment.id
        call.name = call.name or name
        call.arguments.append(arguments)
