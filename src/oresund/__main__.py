"""`python -m oresund` is the `oresund` command."""

from oresund.cli import main

if __name__ == "__main__":
    main()
