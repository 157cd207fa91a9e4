import pytest
from click.testing import CliRunner
from hypothesis import settings

from offline_mi.cli.main import main
from offline_mi.engine.catalogue import listed
from offline_mi.engine.pull import pull
from offline_mi.readers.network import shipped_network

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "hôme with spaces"
    monkeypatch.setenv("OFFLINE_MI_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def small_model():
    """The path of a real model of 135M parameters, pulled the first time."""
    return pull(listed("smollm2-135m"))


@pytest.fixture
def network():
    return shipped_network()


@pytest.fixture
def run():
    def invoke(*arguments, input=None):
        return CliRunner().invoke(main, [str(a) for a in arguments], input=input, catch_exceptions=False)

    return invoke
