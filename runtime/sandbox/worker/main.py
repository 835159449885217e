"""Starts the worker. Python compiles a script each time, and keeps the bytecode only of what that imports."""

import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(__file__))
    import serving  # type: ignore[import-not-found]

    serving.main()
