import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "likely",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("likely")


@pytest.fixture(scope="session")
def corpus():
    """The folder of third-party files that LIKELY_DATA names. Tests that use it skip without."""
    folder = os.environ.get("LIKELY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LIKELY_DATA does not name the folder of third-party files")
    return Path(folder)
