"""Events to measurements: presence, story curves and decisions."""
