"""Settings of the service scaffolding. Each is also the variable `EPICRISIS_<NAME>`."""

import ipaddress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from epicrisis_shared.errors import ConfigurationError

ApiKey = Annotated[SecretStr, Field(min_length=1)]


class EnvironmentSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EPICRISIS_", env_ignore_empty=True, hide_input_in_errors=True
    )

    @classmethod
    def load(cls, **given: Any) -> Self:
        """What is given, and is not None, wins over the environment. An error shows no value."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            faults = [
                f"{fault['loc'][0]} (EPICRISIS_{str(fault['loc'][0]).upper()}): "
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            ]
        raise ConfigurationError(f"Wrong setting: {'; '.join(faults)}.")


class Limits(EnvironmentSettings):
    max_document_characters: PositiveInt = 1_000_000
    max_batch_documents: PositiveInt = 256


class ServerSettings(EnvironmentSettings):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_keys: Annotated[list[ApiKey], NoDecode] = []
    max_body_bytes: PositiveInt = 16_000_000
    max_body_tokens: PositiveInt = 1_000_000
    request_threads: PositiveInt = 32
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("api_keys", mode="before")
    @classmethod
    def _split_keys(cls, keys: object) -> object:
        return [key.strip() for key in keys.split(",")] if isinstance(keys, str) else keys

    def refuse_exposure(self) -> None:
        if not self.api_keys and not is_loopback(self.host):
            raise ConfigurationError(
                f"Refusing to listen on {self.host!r} without API keys. "
                "Set EPICRISIS_API_KEYS, or listen on 127.0.0.1."
            )


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is up to whoever owns the name."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
