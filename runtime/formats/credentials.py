"""Keys that an author typed into a file, as variables, so that a converted file does not pass them on."""

import re

from runtime.formats.written import Loss
from runtime.spec.base import VARIABLE
from runtime.spec.tool_specs import McpSpec

CREDENTIAL = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT)$", re.IGNORECASE)


def without_keys(name: str, server: McpSpec) -> tuple[McpSpec, list[Loss]]:
    safe, losses = {"headers": dict(server.headers), "env": dict(server.env)}, []
    for values in safe.values():
        for key, value in values.items():
            variable = re.sub(r"[^A-Z0-9]", "_", f"MCP_{name}_{key}".upper())
            is_credential = CREDENTIAL.search(variable) or variable.endswith(("AUTHORIZATION", "COOKIE"))
            if is_credential and not VARIABLE.search(value):
                values[key] = f"${{{variable}}}"
                losses.append(
                    Loss(f'The {key} of the server "{name}" is not written. Put it in the variable {variable}.')
                )
    return server.model_copy(update=safe), losses
