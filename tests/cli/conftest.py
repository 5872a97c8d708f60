import os
from dataclasses import dataclass

import pytest

from animask.cli.main import status_of


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def animask(tmp_path, monkeypatch, capsys):
    """The command, in this process, in an empty folder and with no key or address set."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)

    def run(*arguments):
        return Ran(status_of([str(argument) for argument in arguments]), *capsys.readouterr())

    return run
