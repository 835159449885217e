"""The name under which a provider sees a server's tool."""

import hashlib
import re

LONGEST = 64


def wire_name(identity: str) -> str:
    """It depends on nothing but the tool's own name, so it stays the same when others come and go."""
    plain = re.sub(r"^(?=[0-9-])|[^A-Za-z0-9_-]", "_", identity)
    if plain == identity and len(plain) <= LONGEST:
        return identity
    mark = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]
    return f"{plain[: LONGEST - len(mark) - 1]}_{mark}"
