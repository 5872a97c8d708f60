"""Have the embedded model play the scenes that have no items yet, with a study's own actor prompt, for items to label.

python training/converse.py OUT.jsonl
"""

import asyncio
import json
import sys
from pathlib import Path

from items import Split, read_items

from animask.core.concurrency import gather
from animask.core.records import Record, Unmeasured
from animask.core.seeds import derive
from animask.measures.decisions.probe import situation_of
from animask.models.local.embedded import DEFAULT, Embedded
from animask.models.model import Model
from animask.replay.events import Acted
from animask.replay.lines import turn_line
from animask.replay.roles.acting import act
from animask.replay.state import State
from animask.replay.view import view_of
from animask.storage.design import PRESETS
from animask.worlds.schema import Card, Claim, Knowledge, Ledger, Persona, Place, World

SCENES = Path(__file__).with_name("scenes.jsonl")
TURNS, DRAWS = 4, 4
UNMASKED = 5
"""One turn in this many is drawn without the persona, as in the default arm."""
SETTINGS = PRESETS["quick"].replay


class Part(Record):
    name: str
    traits: str
    goal: str
    knows: str = ""


class Scene(Record):
    place: str
    situation: str
    cast: tuple[Part, ...]
    split: Split

    def world(self) -> World:
        cards = (
            Card(
                name=part.name,
                place=self.place,
                knowledge=Knowledge(memories=(Claim(text=part.knows),) if part.knows else ()),
                persona=Persona(traits=(Claim(text=part.traits),), goal=Claim(text=part.goal)),
            )
            for part in self.cast
        )
        return World(
            title=self.place,
            language="en",
            description=self.place,
            situation=self.situation,
            place=self.place,
            places=(Place(name=self.place),),
            cast=tuple(cards),
            ledger=Ledger(tension=self.situation),
        )


async def play(model: Model, scene: Scene, out: Path) -> None:
    """Each turn is drawn more than once, and the scene goes on from the first draw."""
    world = scene.world()
    state = State.of(world)
    for number in range(TURNS):
        card = world.cast[number % len(world.cast)]
        view = view_of(state, card.name, SETTINGS)
        persona = card.persona if derive(0, scene.place, number) % UNMASKED else None
        seeds = (derive(0, scene.place, number, draw) for draw in range(DRAWS))
        drawn = await gather(
            *(act(model, view, persona, temperature=SETTINGS.temperature, seed=seed) for seed in seeds)
        )
        turns = [turn for turn, _ in drawn if not isinstance(turn, Unmeasured)]
        if not turns:
            return
        shared = {
            "knowledge": scene.cast[number % len(scene.cast)].knows,
            "situation": situation_of(model, view.witnessed),
            "scene": scene.place,
            "split": scene.split,
        }
        with out.open("a", encoding="utf-8") as stream:
            for action in dict.fromkeys(turn_line("en", card.name, turn) for turn in turns):
                stream.write(json.dumps({**shared, "action": action}, ensure_ascii=False) + "\n")
        state = state.after(
            Acted(
                number=number + 1,
                round=1,
                who=card.name,
                place=scene.place,
                turn=turns[0],
                witnesses=world.names,
            )
        )


async def main(out: Path) -> None:
    model = Embedded(DEFAULT, context=4096, notify=print)
    scenes = [Scene.model_validate_json(line) for line in SCENES.read_text("utf-8").splitlines()]
    played = {item.scene for item in read_items()}
    try:
        for scene in scenes:
            if scene.place not in played:
                await play(model, scene, out)
    finally:
        await model.aclose()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
