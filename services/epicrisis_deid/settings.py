"""Settings of the de-identification service, read from `EPICRISIS_*` variables."""

from pydantic import Field, SecretStr

from epicrisis_shared.runner import RunnerSettings


class DeidSettings(RunnerSettings):
    surrogate_secret: SecretStr | None = Field(
        None, description="Keys the stand-ins and date shifts that a `patient_id` keeps stable."
    )
