"""`make bench`: animask's speed and its use of a prompt cache, measured from outside."""
