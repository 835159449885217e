class SignIns:
    """A person's sign-ins to remote MCP servers. This one has none."""
