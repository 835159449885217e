"""A subcommand in this process, for tests that run many and need nothing from a process of its own."""

import importlib

from authoring.cli.exits import WRONG_SETUP, SetupError
from authoring.cli.main import parser


def call(capsys, *words, status=0):
    """What it printed to standard output, and to standard error."""
    arguments, failure = parser().parse_args(list(map(str, words))), ""
    try:
        ended = importlib.import_module(f"authoring.cli.{arguments.command}").main(arguments)
    except SetupError as error:
        ended, failure = WRONG_SETUP, str(error)
    out, errors = capsys.readouterr()
    assert ended == status, out + errors + failure
    return out, errors + failure
