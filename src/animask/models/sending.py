"""Puts a request to a provider through pydantic-ai's direct API."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import httpx2
from pydantic_ai import messages as chat
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import DeprecatedModelWarning
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from animask.models.access import Access
from animask.models.model import Message
from animask.models.providers import Format, Provider
from animask.models.spec import ModelSpec
from animask.models.transport import Transport

_ANCHOR_EVERY = 16
"""Anthropic looks back 20 blocks from a marker, so one that moves this seldom is always found again."""


@dataclass(frozen=True, slots=True)
class Order:
    """A request as it will be sent, with every choice made."""

    task: str
    messages: tuple[Message, ...]
    format: Format | None
    schema: Mapping[str, Any] | None
    temperature: float | None
    seed: int | None
    cap: str
    max_tokens: int
    thinking: str | bool | None
    """pydantic-ai's own switch, for the models that it has profiles of."""
    body: Mapping[str, Any] = field(default_factory=dict)


class Sender:
    """One model's client. It neither retries nor times out: the layers above do."""

    def __init__(self, spec: ModelSpec, provider: Provider, access: Access) -> None:
        self._provider = provider
        transport = Transport(access, only_our_headers=provider.wire == "openai" and not provider.profiled)
        timeout = httpx2.Timeout((spec.timeout or provider.timeout) + 5, connect=20)
        self._http = httpx2.AsyncClient(transport=transport, timeout=timeout, trust_env=False)
        self._client = _client(spec, provider, access, self._http)
        self.profile: Mapping[str, Any] = self._client.profile
        # The user is told of a retirement once, in plain words, and not by a warning with every call.
        warnings.filterwarnings("ignore", category=DeprecatedModelWarning)

    async def send(self, order: Order) -> None:
        """The outcome is left in the current `Exchange`."""
        marked = self._provider.markers or bool(self.profile.get("openai_supports_prompt_cache_breakpoints"))
        settings: dict[str, Any] = {
            name: value
            for name in ("temperature", "seed", "thinking")
            if (value := getattr(order, name)) is not None
        }
        parameters = ModelRequestParameters()
        if self._provider.wire == "openai":
            settings["extra_body"] = self._openai_body(order)
            marked = marked and not self._provider.markers
        else:
            settings["max_tokens"] = order.max_tokens
            if order.format == "json_schema":
                shape = OutputObjectDefinition(dict(order.schema or {}), name=order.task, strict=True)
                parameters = ModelRequestParameters(output_mode="native", output_object=shape)
        if self._provider.wire == "anthropic":
            settings["anthropic_cache_instructions"] = True
            if order.temperature is not None:
                # The current version of the API rejects a temperature for every model.
                settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
        await model_request(
            self._client,
            _history(order.messages, marked),
            model_settings=cast(ModelSettings, settings),
            model_request_parameters=parameters,
            instrument=False,
        )

    async def look_up(self) -> None:
        """Ask for the server's models, or for this one where it can be. The outcome is left as by `send`."""
        sdk = cast(Any, self._client).client
        if self._provider.wire == "google":
            await sdk.aio.models.get(model=self._client.model_name)
        elif self._provider.wire == "anthropic":
            await sdk.models.retrieve(self._client.model_name)
        else:
            await sdk.models.list()

    async def aclose(self) -> None:
        await self._http.aclose()

    def _openai_body(self, order: Order) -> dict[str, Any]:
        """Fields that pydantic-ai would rewrite, or refuse to send to a model that it does not know."""
        body = {**order.body, order.cap: order.max_tokens}
        if order.format == "json_schema":
            name = re.sub(r"[^A-Za-z0-9_-]", "_", order.task)
            shape = {"name": name, "strict": True, "schema": order.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif order.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        if self._provider.markers:
            body["messages"] = [_with_cache_control(message) for message in order.messages]
        return body


def _client(spec: ModelSpec, provider: Provider, access: Access, http: httpx2.AsyncClient) -> Client:
    """Each SDK takes a second or so to import, so only the one in use is."""
    if provider.wire == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        google = GoogleProvider(api_key=access.key, base_url=access.address, http_client=http)
        return GoogleModel(spec.model, provider=google)
    if provider.wire == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        claude = AsyncAnthropic(api_key=access.key, base_url=access.address, http_client=http, max_retries=0)
        return AnthropicModel(spec.model, provider=AnthropicProvider(anthropic_client=claude))
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles import DEFAULT_PROFILE
    from pydantic_ai.providers.openai import OpenAIProvider

    # Given no key, the SDK would take OpenAI's from the environment.
    sdk = AsyncOpenAI(api_key=access.key or "none", base_url=access.address, http_client=http, max_retries=0)
    # Another server's model is not OpenAI's, whatever it is called.
    profile = None if provider.profiled else lambda _: DEFAULT_PROFILE
    return OpenAIChatModel(spec.model, provider=OpenAIProvider(openai_client=sdk), profile=profile)


def _history(messages: Sequence[Message], marked: bool) -> list[chat.ModelMessage]:
    history: list[chat.ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            history.append(chat.ModelResponse([chat.TextPart(message.text)]))
        elif message.role == "system":
            history.append(chat.ModelRequest([chat.SystemPromptPart(message.text)]))
        elif marked and message is messages[-1]:
            content: list[str | chat.CachePoint] = []
            for text, marker in _blocks(message):
                content += [text, chat.CachePoint()] if marker else [text]
            history.append(chat.ModelRequest([chat.UserPromptPart(content)]))
        else:
            history.append(chat.ModelRequest([chat.UserPromptPart(message.text)]))
    return history


def _blocks(message: Message) -> list[tuple[str, bool]]:
    """Each part, and whether a marker follows it. A cached prefix is found only if it ends with a block."""
    stable = len(message.parts) - 1
    markers = (stable, stable - stable % _ANCHOR_EVERY)
    return [
        (f"\n\n{part}" if place > 1 else part, place in markers)
        for place, part in enumerate(message.parts, 1)
    ]


def _with_cache_control(message: Message) -> dict[str, Any]:
    blocks = _blocks(message) if message.role == "user" else [(message.text, message.role == "system")]
    marker = {"cache_control": {"type": "ephemeral"}}
    content = [{"type": "text", "text": text, **(marker if marked else {})} for text, marked in blocks]
    return {"role": message.role, "content": content}
