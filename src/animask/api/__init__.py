"""All that the command does, as functions. The package itself exports the public names."""
