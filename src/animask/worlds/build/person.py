"""Someone in a story, as casting finds them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    name: str
    aliases: tuple[str, ...]
    description: str
    main: bool
    appears: bool = True
    """In person, before the freeze."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)
