"""The name under which a provider sees a server's tool."""

import hashlib
import re


def wire_name(identity: str, longest: int = 64, hyphens: bool = True) -> str:
    """It depends on nothing but the tool's own name, so it stays the same when others come and go."""
    plain = re.sub(f"^(?=[0-9-])|[^A-Za-z0-9_{'-' * hyphens}]", "_", identity)
    if plain == identity and len(plain) <= longest:
        return identity
    mark = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]
    return f"{plain[: longest - len(mark) - 1]}_{mark}"
