"""What a study will ask of its models, found by playing it in memory against the mock."""
