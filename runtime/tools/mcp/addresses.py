"""Which servers a person may sign in to. Pages ask too, so this does not import the SDK."""

from runtime.spec.tool_specs import McpSpec


def takes_sign_in(spec: McpSpec) -> bool:
    """Not with credentials of its own, nor with a Host header, which could steer a token to another site."""
    if spec.url is None or "@" in spec.url.partition("//")[2].partition("/")[0]:
        return False
    return not {"authorization", "host"} & {name.lower() for name in spec.headers}
