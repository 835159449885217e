SUCCESS, FAILED, WRONG_SETUP = 0, 1, 2


class SetupError(Exception):
    """Wrong usage, or a broken set-up."""
