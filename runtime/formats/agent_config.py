def split(source: str, filename: str) -> list[str]:
    """The text of each agent in a file."""
    return [source]
