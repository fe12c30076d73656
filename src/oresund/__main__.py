"""`python -m oresund` is the `oresund` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where its modules would hide the libraries.
    if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parents[1]:
        del sys.path[0]

    from oresund.cli import main

    main()
