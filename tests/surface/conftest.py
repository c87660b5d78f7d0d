from contextlib import closing

import pytest
from harness import Site


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path)) as made:
        yield made
