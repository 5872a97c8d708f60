"""One Model interface: providers, the embedded model, the journal, retries, limits and prices."""
