"""Have the embedded model read each item, as the judge would. Stop it at any time: it resumes.

python training/extract.py [ITEMS.jsonl]
"""

import asyncio
import sys
from pathlib import Path

from items import ITEMS, Reading, read_items, read_readings, readings_file

from animask.measures.decisions.classify import for_a_head, verb_request
from animask.models.local.embedded import DEFAULT, Embedded


async def extract(path: Path) -> None:
    model = Embedded(DEFAULT, context=2048, notify=print)
    done = read_readings(model.traits.weights)
    file = readings_file(model.traits.weights)
    file.parent.mkdir(parents=True, exist_ok=True)
    waiting = [item for item in read_items(path) if item.key not in done]
    try:
        for number, item in enumerate(waiting, 1):
            request = verb_request("en", item.situation, item.text, knowledge=item.knowledge)
            reply = await model.complete(for_a_head(request))
            with file.open("a", encoding="utf-8") as stream:
                stream.write("\n" + Reading(key=item.key, logprobs=reply.logprobs).model_dump_json())
            read = reply.usage.prompt - reply.usage.cached
            print(f"{number}/{len(waiting)}: {read} tokens in {reply.seconds:.1f} s", flush=True)
    finally:
        await model.aclose()


if __name__ == "__main__":
    asyncio.run(extract(Path(sys.argv[1]) if sys.argv[1:] else ITEMS))
