"""`python -m animask`."""

from animask.cli.main import main

if __name__ == "__main__":
    main()
