"""Which servers a person may sign in to. Pages ask too, so this does not import the SDK."""

from runtime.spec.tool_specs import McpSpec


def takes_sign_in(spec: McpSpec) -> bool:
    """A remote server to which the file sends no credentials of its own."""
    return spec.url is not None and "authorization" not in map(str.lower, spec.headers)
