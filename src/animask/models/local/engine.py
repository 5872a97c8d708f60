"""Requests to replies, on a running server."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from animask.models.faults import Overflowed
from animask.models.local import chat
from animask.models.local.composing import Composer
from animask.models.local.prefixes import Prefixes
from animask.models.local.queueing import Turn
from animask.models.local.server import Server
from animask.models.model import Reply, Request, Usage
from animask.seeds import derive

_TOP = 200
"""Next tokens among which options are looked for."""
_NEGLIGIBLE = 0.02
"""An opening that options share is followed only if it is this likely, relative to the options found."""
_OPTION_ROOM = 8
_LEAST_ROOM = 256
"""A reply may get less room than was asked for, down to this, before the prompt counts as too long."""

# Each of DRY's sequence breakers costs a pass over the vocabulary for every piece of a reply.
_SAMPLING = {"dry_sequence_breakers": ["\n"], "top_k": 40, "top_p": 1.0, "min_p": 0.15, "repeat_penalty": 1.0}
# DRY penalises only a token that continues a run of earlier ones. Sampled replies look far back, since a
# small actor parrots the last turns. Greedy ones often have to quote the prompt, so only loops are broken.
_NO_PARROTING = {"dry_multiplier": 0.8, "dry_allowed_length": 4, "dry_penalty_last_n": 1024}
_NO_LOOPING = {"dry_multiplier": 0.8, "dry_allowed_length": 8, "dry_penalty_last_n": 64}

_Spelling = tuple[str, tuple[int, ...]]
"""An option, and the tokens of one way to write it."""


class _OutOfRoom(Exception):
    def __init__(self, text: str) -> None:
        self.text = text


@dataclass
class _Draft:
    """One reply, written in pieces after its prompt."""

    server: Server
    prefixes: Prefixes
    turn: Turn
    slot: int
    request: Request
    prompt: list[int]
    room: int
    context: int
    pieces: int = 0
    written: int = 0
    cached: int | None = None
    cut: bool = False

    async def write(self, so_far: str, grammar: str, stops: Sequence[str], most: int | None) -> str:
        reply = (await self.server.post("/tokenize", content=so_far, parse_special=False))["tokens"]
        if (room := self.room - len(reply)) <= 0:
            raise _OutOfRoom(so_far)
        tokens = [*self.prompt, *reply]
        # Alone, a call reads its prompt in the same pass as it begins its reply.
        if alone := not self.pieces and self.slot == 0 and self.turn.alone:
            await self.turn.reserve(len(self.prompt) + self.room, self.context)
            await self.prefixes.make_way(self.prompt)
        elif not self.pieces:
            await self._join(tokens[:-1])
        answer = await self._run(
            tokens,
            n_predict=most or room,
            grammar=grammar,
            stop=list(stops),
            temperature=self.request.temperature,
            seed=derive(self.request.seed, self.pieces),
            **_SAMPLING,
            **({} if most else _NO_PARROTING if self.request.temperature else _NO_LOOPING),
        )
        if alone:
            self.prefixes.holds(self.slot, self.prompt)
            await self.turn.settled()
        self.pieces += 1
        self.written += answer["tokens_predicted"]
        text: str = answer["content"]
        if (answer["stop_type"] == "limit" and not most) or (most and not text):
            raise _OutOfRoom(so_far + text)
        return text

    async def _join(self, opening: list[int]) -> None:
        """Read what no other call has, and pass it on. The last token is left for the first step together."""
        copied = await self.prefixes.find(opening)
        await self.turn.reserve(max(copied, len(self.prompt) + self.room), self.context)
        known = await self.prefixes.copy(self.slot, opening)
        if known < len(opening):
            await self._run(opening, n_predict=1, temperature=0, logit_bias=await _plain(self.server))
        self.prefixes.holds(self.slot, opening)
        if known < len(opening):
            await self.prefixes.publish(self.slot)
        await self.turn.settled()

    async def _run(self, tokens: list[int], **settings: object) -> dict[str, Any]:
        answer = await self.server.post(
            "/completion", prompt=tokens, id_slot=self.slot, cache_prompt=True, **settings
        )
        if self.cached is None:
            self.cached = min(len(self.prompt), len(tokens) - answer["timings"]["prompt_n"])
        return answer


class Engine:
    def __init__(self, server: Server, name: str, context: int, limit: int) -> None:
        """`context` is what the server was given, and `limit` the most that the model could take."""
        self._server, self._name, self._context, self._limit = server, name, context, limit
        self._prefixes = Prefixes(server)

    async def complete(self, request: Request, turn: Turn) -> Reply:
        tokens = await self._prompt(request)
        self._check_room(request, len(tokens))
        reply = await (
            self._weigh(request, tokens) if request.options else self._write(request, tokens, turn)
        )
        facts = {"served": self._name, "fingerprint": self._server.runtime, "cost": 0.0}
        return reply.model_copy(update={**facts, "seconds": turn.seconds})

    async def _prompt(self, request: Request) -> list[int]:
        messages = [{"role": m.role, "content": chat.as_text(m.text)} for m in request.messages if m.text]
        begun = messages.pop()["content"] if messages[-1]["role"] == "assistant" else ""
        laid = await self._server.post(
            "/apply-template", messages=messages, chat_template_kwargs=chat.SETTINGS
        )
        answer = await self._server.post("/tokenize", content=laid["prompt"] + begun, add_special=True)
        return list(answer["tokens"])

    def _check_room(self, request: Request, prompt: int) -> None:
        needed = prompt + (_OPTION_ROOM if request.options else min(request.max_tokens, _LEAST_ROOM))
        if needed < self._context:
            return
        remedy = (
            f"Raise this model's `context` in study.toml: it takes up to {self._limit:,}."
            if needed < self._limit
            else f"It cannot be raised above {self._limit:,}: name a model with a longer context."
        )
        raise Overflowed(
            f"The call '{request.task}' needs about {needed:,} tokens, and the context of {self._name} "
            f"is {self._context:,}. {remedy}"
        )

    async def _write(self, request: Request, tokens: list[int], turn: Turn) -> Reply:
        room = min(request.max_tokens, self._context - len(tokens) - 1)
        with self._prefixes.slot() as slot:
            draft = _Draft(self._server, self._prefixes, turn, slot, request, tokens, room, self._context)
            composer = Composer(draft.write)
            try:
                if request.schema:
                    await composer.value(request.schema)
                    text = composer.text
                else:
                    text = chat.final_answer(await draft.write("", "", (), None))
            except _OutOfRoom as cut:
                text, draft.cut = cut.text, True
        return Reply(
            text=text,
            finish="length" if draft.cut else "stop",
            usage=Usage(prompt=len(tokens), cached=draft.cached or 0, completion=draft.written),
            sent={"max_tokens": room} if room < request.max_tokens else {},
        )

    async def _weigh(self, request: Request, tokens: list[int]) -> Reply:
        spellings = [
            (option, await self._server.tokens(text))
            for option in request.options
            for text in _ways_to_write(option, request.options)
        ]
        await self._prefixes.make_way(tokens)
        top, cached = await self._next(tokens, max(_TOP, request.logprobs))
        self._prefixes.holds(0, tokens)
        odds = await self._odds(tokens, top, spellings)
        total = sum(odds.values())
        shares = {option: odds.get(option, 0.0) / total for option in request.options} if total else {}
        return Reply(
            text=max(shares, key=shares.__getitem__, default=""),
            usage=Usage(prompt=len(tokens), cached=cached),
            probabilities=shares,
            logprobs={token: round(value, 4) for token, value in list(top.items())[: request.logprobs]},
        )

    async def _odds(
        self, tokens: list[int], top: dict[int, float], spellings: Sequence[_Spelling]
    ) -> dict[str, float]:
        """The probability of each option after `tokens`, whose likeliest successors are `top`.

        One pass nearly always settles it. Another is needed when the model opens with a token that several
        options share, such as a newline or the first byte of a Chinese character.
        """
        by_opening: dict[int, list[_Spelling]] = defaultdict(list)
        for option, spelling in spellings:
            if spelling and spelling[0] in top:
                by_opening[spelling[0]].append((option, spelling[1:]))
        odds: dict[str, float] = defaultdict(float)
        undecided = []
        for token, rests in by_opening.items():
            if len({option for option, _ in rests}) == 1:
                odds[rests[0][0]] += math.exp(top[token])
            else:
                undecided.append(token)
        for token in sorted(undecided, key=top.__getitem__, reverse=True):
            chance = math.exp(top[token])
            if chance < _NEGLIGIBLE * sum(odds.values()):
                break
            longer = [*tokens, token]
            further = await self._odds(longer, (await self._next(longer, _TOP))[0], by_opening[token])
            for option in {option for option, rest in by_opening[token] if not rest}:
                further[option] = max(0.0, 1 - sum(further.values()))  # "1", where "10" is an option too.
            for option, share in further.items():
                odds[option] += chance * share
        return odds

    async def _next(self, tokens: list[int], count: int) -> tuple[dict[int, float], int]:
        """Log probabilities of the next token, likeliest first, and how many tokens were cached."""
        answer = await self._server.post(
            "/completion",
            prompt=tokens,
            id_slot=0,
            cache_prompt=True,
            n_predict=1,
            n_probs=count,
            temperature=0,
            logit_bias=await _plain(self._server),
        )
        top = answer["completion_probabilities"][0]["top_logprobs"]
        cached = len(tokens) - answer["timings"]["prompt_n"]
        return {entry["id"]: entry["logprob"] for entry in top if entry["logprob"] is not None}, cached


async def _plain(server: Server) -> list[list[int]]:
    """A bias to a plain token, since the server reports nothing if it samples part of a character.

    Probabilities are taken before it.
    """
    return [[(await server.tokens("a"))[0], 1000]]


def _ways_to_write(option: str, options: Sequence[str]) -> list[str]:
    # A capital must not claim the odds of another option, where "a" and "A" both are one.
    cases = sorted({option, *({option.lower(), option.capitalize()} - set(options))})
    return [space + case for space in ("", " ", "\n", "\n\n") for case in cases]
