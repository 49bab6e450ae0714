"""What the environment says about this installation."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from workyard.errors import InvalidInput
from workyard.words import Backend


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WORKYARD_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("workyard"))
    model: str | None = None
    base_url: str | None = None
    context_window: int | None = Field(default=None, gt=0)
    sandbox: Backend | None = None
    """Left unset, the best backend that works here is used."""

    @field_validator("home")
    @classmethod
    def _real(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @property
    def state(self) -> Path:
        """The database and snapshots. No sandbox sees it."""
        return self.home / "state"

    @property
    def conversations(self) -> Path:
        """A folder for each conversation. A sandbox sees only its own."""
        return self.home / "work" / "conversations"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInput(f"WORKYARD_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None
