"""Every setting: the services' own, the scaffolding's, and where each service runs."""

from pydantic import PositiveFloat, SecretStr

from epicrisis_coding.settings import CodingSettings
from epicrisis_deid.settings import DeidSettings
from epicrisis_shared.settings import Limits, ServerSettings


class Settings(DeidSettings, CodingSettings, Limits, ServerSettings):
    service_api_key: SecretStr | None = None
    service_timeout_seconds: PositiveFloat = 600
    # Each service has a `<name>_url`.
    deidentify_url: str | None = None
    concepts_url: str | None = None
    coding_url: str | None = None
    kgc_url: str | None = None

    def url_of(self, service: str) -> str | None:
        url: str | None = getattr(self, f"{service}_url")
        return url
