"""The names that files give to harnesses."""

ALIASES = {"claude": "claude-sdk", "claude-code": "claude-sdk", "openai-agents-sdk": "openai-agents"}


def canonical(name: str) -> str:
    """The harness that runs for this name. A `-native` one is the same, without its terminal interface."""
    plain = name if ":" in name else name.removeprefix("native-").removesuffix("-native")
    return ALIASES.get(plain, plain)
