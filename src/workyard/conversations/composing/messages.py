"""What a person sends, checked and made into the event that the model will read."""

from pydantic import Field

from workyard.computer.protocol import Computer
from workyard.conversations.composing.invoking import with_invoked_skill
from workyard.conversations.composing.sent_files import with_uploads
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.events import ConversationStarted, MessageSent
from workyard.instance.platform import MAX_PASTE_CHARACTERS, platform_settings
from workyard.operations import Body, Caller
from workyard.words import Delivery

MAX_MESSAGE_CHARS = MAX_PASTE_CHARACTERS
"""Whatever the platform's own limit is, it is no higher."""
MAX_MESSAGE_BODY_BYTES = 25_000_000


class NewMessage(Body):
    text: str
    """Each skill that stands in it as a word, `/NAME`, is loaded with it."""
    uploads: list[str] = Field(default=[], max_length=20)
    """The ids of the caller's uploads, which move to the conversation's folder in this order."""
    delivery: Delivery = "steer"
    options: Options = Options()
    surface_host: str | None = Field(default=None, max_length=64)
    """With a conversation's first message: the tab that will show it, as in `/surface-hosts/{host}`."""
    zone: str | None = Field(default=None, max_length=100)
    """The sender's time zone, such as `Europe/Paris`, for any schedule that they ask for."""

    def sent_by(self, caller: Caller) -> MessageSent:
        if not self.text.strip():
            raise InvalidInput("The message is empty. Say what the agent should do.")
        return MessageSent(by=caller.person, text=self.text, delivery=self.delivery, zone=self.zone)


async def composed(
    runtime: Runtime,
    caller: Caller,
    project: str,
    start: ConversationStarted,
    computer: Computer,
    body: NewMessage,
) -> MessageSent:
    """With all that it brings along."""
    message, limits = body.sent_by(caller), await runtime.database.read(platform_settings)
    limits.check_text(message.text)
    message = await with_invoked_skill(runtime, caller, project, start, computer, message)
    return await with_uploads(runtime, start, message, body.uploads)
