import shutil

import pytest
from support import studies
from support.studio import studio_on


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    studies.run(studies.story(folder), folder / "study")
    return folder / "study"


@pytest.fixture
def study(finished_study, tmp_path):
    return shutil.copytree(finished_study, tmp_path / "study")


@pytest.fixture
def client(tmp_path):
    with studio_on(tmp_path / "studio") as opened:
        yield opened
