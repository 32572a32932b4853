import pytest

from likely.plots.style import without_windows


@pytest.fixture(autouse=True)
def _no_windows():
    with without_windows():
        yield
