"""What differs between hosted providers, as data."""

from dataclasses import dataclass

from animask.models.spec import HOSTED


@dataclass(frozen=True, slots=True)
class Provider:
    context: int = 128_000
    concurrency: int = 32
    timeout: float = 300.0
    warm_from: int | None = None


TABLE = {name: Provider() for name in HOSTED}
