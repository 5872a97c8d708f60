"""A World to events: actors, worldkeeper, referee and timekeeper. Nothing here can import the canon."""
