"""`python -m beacon`: the `beacon` command, or without a subcommand, `kedro run`."""

import sys
from collections.abc import Sequence
from typing import Any

from beacon import cli


def main(args: Sequence[str] | None = None) -> Any:
    """Run the command line `args` (default: the process's). Only a script exits afterwards."""
    arguments = list(sys.argv[1:] if args is None else args) or ["run"]
    return cli.main(arguments, prog_name="beacon", standalone_mode=args is None)


if __name__ == "__main__":
    main()
