"""The model-labelled actions that the embedded judge's head is fitted to and measured on."""

from pathlib import Path
from typing import Literal

from animask.core.records import Record
from animask.core.seeds import digest
from animask.measures.decisions.classify import prompt_hash
from animask.measures.decisions.records import Level, Stance
from animask.models.local.source import cache_folder

ITEMS = Path(__file__).with_name("items.jsonl")
Split = Literal["train", "held_out"]


class Item(Record):
    knowledge: str = ""
    situation: str
    action: str
    scenery: str = ""
    """With this, it is the padded twin of the item that has none."""
    label: Level
    stance: Stance
    source: Literal["written", "actor"]
    split: Split
    scene: str = ""
    """The scene or world that this is a turn of."""

    @property
    def group(self) -> str:
        """Items of one group are alike, so a fit is never checked on a group that it has seen."""
        return self.scene or self.situation

    @property
    def text(self) -> str:
        return f"{self.action} {self.scenery}".strip()

    @property
    def key(self) -> str:
        return digest(self.knowledge, self.situation, self.text)

    @property
    def plain_key(self) -> str:
        return digest(self.knowledge, self.situation, self.action)


def read_items(path: Path = ITEMS) -> list[Item]:
    return [Item.model_validate_json(line) for line in path.read_text("utf-8").splitlines()]


def readings_file(weights: str) -> Path:
    """Where the model's readings are kept. They hold for these weights and this prompt alone."""
    return cache_folder() / "training" / f"{digest(weights, prompt_hash('en'))[:12]}.jsonl"


class Reading(Record):
    """What the model made of one item."""

    key: str
    logprobs: dict[int, float]


def read_readings(weights: str) -> dict[str, dict[int, float]]:
    file = readings_file(weights)
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    # A run that was killed may have left half of a line.
    readings = (Reading.model_validate_json(line) for line in lines if line.endswith("}}"))
    return {reading.key: reading.logprobs for reading in readings}
