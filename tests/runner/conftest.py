from contextlib import closing

import pytest
from cameras import Lens
from harness import Site
from peers import Broker, RtspCamera, Webhook


def pytest_configure(config):
    for plugin in ("jpeg", "libav", "soup", "srt", "videoparsersbad"):
        config.addinivalue_line("markers", f"{plugin}: needs that GStreamer plugin")


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path)) as made:
        yield made


@pytest.fixture
def camera():
    with closing(RtspCamera()) as made:
        yield made


@pytest.fixture
def other_camera():
    with closing(RtspCamera()) as made:
        yield made


@pytest.fixture
def broker(tmp_path):
    with closing(Broker(tmp_path)) as made:
        yield made


@pytest.fixture
def webhook():
    with Webhook() as made:
        yield made


@pytest.fixture
def lens():
    with Lens() as made:
        yield made
