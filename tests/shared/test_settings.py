import pytest

from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.settings import ServerSettings


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "localhost"])
def test_loopback_needs_no_keys(host):
    ServerSettings.load(host=host).refuse_exposure()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.site.example"])
def test_any_other_address_needs_keys(host):
    ServerSettings.load(host=host, api_keys="key").refuse_exposure()
    with pytest.raises(ConfigurationError, match="EPICRISIS_API_KEYS"):
        ServerSettings.load(host=host).refuse_exposure()


@pytest.mark.parametrize("keys", [" ", ",", "hunter2,"])
def test_an_empty_key_is_refused_without_showing_the_others(keys, monkeypatch):
    monkeypatch.setenv("EPICRISIS_API_KEYS", keys)
    with pytest.raises(ConfigurationError, match="EPICRISIS_API_KEYS") as raised:
        ServerSettings.load()
    assert "hunter2" not in str(raised.value)


def test_a_misspelt_setting_is_refused():
    with pytest.raises(ConfigurationError, match="api_key "):
        ServerSettings.load(api_key="key")
