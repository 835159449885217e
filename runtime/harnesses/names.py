"""The names that files give to harnesses."""

ALIASES = {"claude": "claude-sdk", "claude-code": "claude-sdk", "openai-agents-sdk": "openai-agents"}


def is_native(name: str) -> bool:
    return ":" not in name and (name.startswith("native-") or name.endswith("-native"))


def canonical(name: str) -> str:
    """The harness that runs for this name. A `-native` one is the same, without its terminal interface."""
    plain = name.removeprefix("native-").removesuffix("-native") if is_native(name) else name
    return ALIASES.get(plain, plain)
