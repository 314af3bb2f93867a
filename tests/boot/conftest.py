import pytest

from tests.boot.lab import Lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """An empty project, whose machines last until the file's tests end."""
    with Lab(tmp_path_factory.mktemp("lab")) as started:
        yield started
