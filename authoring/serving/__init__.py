"""Changes to how Daphne, Django and Python serve requests."""
