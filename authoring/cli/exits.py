SUCCESS, FAILED, WRONG_SETUP, INTERRUPTED = 0, 1, 2, 130


class SetupError(Exception):
    """Wrong usage, or a broken set-up."""
