import shutil

import pytest
from support.scripted import text_of
from support.stories import FERRY, FERRY_CANON

import animask
from animask.models.journal import Journal
from animask.models.local.embedded import Embedded
from animask.models.model import Reply

SIZES = {"checkpoints": 1, "lookups": 4}


@pytest.fixture(scope="session")
def studied(tmp_path_factory):
    """The study's settings. It has a replay of every kind, and no test changes its folder."""
    home = tmp_path_factory.mktemp("play")
    (home / "brave.txt").write_text("You are BRAVEWORD, and fear nothing.")
    settings = {
        "model": "mock:any",
        "preset": "quick",
        "freeze_at": FERRY_CANON,
        "sizes": SIZES,
        "no_persona": True,
        "controls": ["masked-names"],
        "variants": [animask.Variant(role="Nessa", path=home / "brave.txt")],
        "remedies": ["director", "arc"],
        "progress": False,
        "out": home / "study",
    }
    animask.run(FERRY, **settings)
    return settings


@pytest.fixture
def folder(studied, tmp_path):
    return shutil.copytree(studied["out"], tmp_path / "study")


@pytest.fixture
def room(folder):
    with animask.Playroom(folder) as opened:
        yield opened


@pytest.fixture
def plain(room):
    return room.branch(room.replays()[0])


@pytest.fixture
def embed(monkeypatch):
    """Has a scripted model answer for the embedded one, and gives the instances that were called."""

    def stand_in(model):
        used = set()

        async def complete(self, request):
            used.add(self)
            reply = await model.complete(request)
            return Reply(text="", probabilities={request.options[0]: 1.0}) if request.options else reply

        monkeypatch.setattr(Embedded, "complete", complete)
        return used

    return stand_in


@pytest.fixture
def sent():
    """The text of each call that play has paid for in a folder."""

    def prompts(room, task=None):
        with Journal(room.folder / "play.sqlite", read_only=True) as journal:
            keys = [call.key for call in journal.calls() if task in (None, call.task)]
            return [text_of(journal.request(key)) for key in keys]

    return prompts
