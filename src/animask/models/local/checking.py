"""Checking a new conversion: the runtime must predict a text as the original weights do.

Next-token probabilities are compared at 16 places of a fixed text. The mean KL divergence may be 0.1 nats for
OpenVINO and 0.5 for llama.cpp. That of SmolLM3-3B is 0.003 on OpenVINO.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from animask.core.errors import InputError
from animask.models.local.checkpoint import Checkpoint
from animask.models.local.child import DidNotLoad
from animask.models.local.reference import divergence, reference_logprobs
from animask.models.local.runtime import Runtime
from animask.models.model import Message, Request

_TEXT = (
    "Ada gave Ben the key, Ben gave Cy the lamp, and Cy gave Ada the map. So Ben got the key, and Cy got the"
)
_PLACES = 16
"""The last tokens of the text, after each of which the two are compared."""
_COMPARED = 200
_CONTEXT = 512
_OTHERWISE = "Try the other runtime with ANIMASK_RUNTIME, or name a GGUF file of the model."


def check_conversion(
    runtime: Runtime, checkpoint: Checkpoint, weights: Path, progress: Callable[[int, int], None]
) -> float:
    """The mean divergence from the reference, in nats. It blocks, and raises if that is too much."""
    try:
        tokens, found = asyncio.run(_predictions(runtime, weights, min(_CONTEXT, checkpoint.network.context)))
    except DidNotLoad as error:
        raise InputError(
            f"Converted for {runtime.name}, the model does not load. The conversion was not kept. "
            f"{_OTHERWISE} {error.last_words}"
        ) from error
    reference = reference_logprobs(checkpoint, tokens, progress)
    mean = fmean(map(divergence, reference[-_PLACES:], found))
    if not mean <= runtime.tolerance:
        raise InputError(
            f"Converted for {runtime.name}, the model does not predict as its weights do: it diverges by "
            f"{mean:.2f} nats, and {runtime.tolerance:g} is the most. The conversion was not kept. {_OTHERWISE}"
        )
    return mean


async def _predictions(
    runtime: Runtime, weights: Path, context: int
) -> tuple[list[int], list[dict[int, float]]]:
    server = runtime.server(weights, context)
    try:
        await server.start()
        tokens = await server.prompt([{"role": "user", "content": "Tell a story."}], _TEXT)
        async with server.call(Request("check", (Message("user", (_TEXT,)),), options=("",))) as call:
            ends = range(len(tokens) - _PLACES + 1, len(tokens) + 1)
            return tokens, [await call.next_tokens(tokens[:end], _COMPARED) for end in ends]
    finally:
        await server.aclose()
