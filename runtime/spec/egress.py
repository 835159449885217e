"""An egress rule: methods, a space, a host and a path, as in `* api.example.com/**`."""

import re
from dataclasses import dataclass

RULE = re.compile(
    r"(?P<methods>\*|[a-z]+(?: *, *[a-z]+)*) +"
    r"(?P<host>(?:\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*)(?::(?P<port>[1-9]\d{0,4}))?)"
    r"(?P<path>/\S*)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class EgressRule:
    methods: str
    host: str
    """With its port, if the rule names one."""
    path: str

    @classmethod
    def parse(cls, text: str) -> "EgressRule | None":
        found = RULE.fullmatch(text.strip())
        if found is None or int(found["port"] or 0) > 65535:
            return None
        return cls(found["methods"], found["host"].lower(), found["path"] or "/**")

    @property
    def enforceable(self) -> bool:
        """The proxy sees where a TLS connection goes, and nothing of the requests inside it."""
        return self.methods == "*" and self.path == "/**"
