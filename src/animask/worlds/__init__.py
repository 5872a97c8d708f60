"""A Story to a World and a Canon: the freeze, the cards, the archivist and world files."""
