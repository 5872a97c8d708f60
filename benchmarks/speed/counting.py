"""What a server's log says about waits and about a prompt cache. No clock speed enters these counts."""

import json
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from benchmarks.speed.server import Logged

Rule = Literal["sent", "answered", "answered, same schema"]
"""What an earlier request must have been, for its text to count as cached."""


def cached(log: Sequence[Logged], rule: Rule) -> list[int]:
    """For each request, the characters of its opening that an earlier one to the same model began with."""

    def cache_of(entry: Logged) -> tuple[str, str]:
        schema = (entry.body or {}).get("response_format") if rule == "answered, same schema" else None
        return entry.model, json.dumps(schema)

    def stored_at(entry: Logged) -> float:
        return entry.sent if rule == "sent" else entry.answered

    caches: dict[tuple[str, str], list[str]] = defaultdict(list)
    to_store = sorted(log, key=stored_at, reverse=True)
    counts = []
    for entry in log:
        while to_store and stored_at(to_store[-1]) < entry.sent:
            earlier = to_store.pop()
            insort(caches[cache_of(earlier)], earlier.text)
        texts = caches[cache_of(entry)]
        # In sorted order, the longest shared opening is a neighbour's.
        at = bisect_left(texts, entry.text)
        counts.append(max((_shared(entry.text, text) for text in texts[max(0, at - 1) : at + 1]), default=0))
    return counts


def _shared(one: str, other: str) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def waits_in_series(log: Sequence[Logged]) -> int:
    """The longest chain of requests in which each was sent after the one before it was answered."""
    ends: list[float] = []
    """For each length of chain, the earliest that one has ended."""
    for entry in log:
        length = bisect_right(ends, entry.sent)
        ends[length : length + 1] = [min([entry.answered, *ends[length : length + 1]])]
    return len(ends)
