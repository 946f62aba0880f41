"""`python -m tfnb`, for when the `tfnb` command is not on the PATH."""

import sys

from tfnb.cli import main

if __name__ == "__main__":
    sys.exit(main())
