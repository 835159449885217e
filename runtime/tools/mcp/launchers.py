"""What `npx` and `uvx` need in a sandbox: themselves, wherever they are installed, a cache and certificates."""

import os
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from runtime.sandbox.grants import Mount
from runtime.sandbox.sandbox import ENVIRONMENT
from runtime.tools.tool import ToolFailed

LAUNCHERS = {"npx": ("node", "Install Node.js and npm."), "uvx": ("uv", "Install it: pip install uv")}
"""For each, the program that it runs on, and how to get both."""
CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
PACKAGES = Mount(Path("/run/packages"), Path("/run/packages"), writable=True, memory_bytes=2**30)
"""Packages soon outgrow the sandbox's /tmp."""
QUIET = {"npm_config_yes": "true", "npm_config_update_notifier": "false", "npm_config_audit": "false"}


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    mounts: list[Mount]


def lacks(name: str) -> str | None:
    engine, remedy = LAUNCHERS[name]
    return None if _find(name) and _find(engine) else f"{name} is not installed where Greenroom runs. {remedy}"


def launch(name: str, arguments: list[str], packages: Mount) -> Launch:
    cache = packages.target
    program, engine = _find(name), _find(LAUNCHERS[name][0])
    if program is None or engine is None:
        raise ToolFailed(lacks(name))
    # npx is one script of the npm package, and needs the rest.
    whole = program.parents[1] if program.parts[-3:] == ("npm", "bin", "npx-cli.js") else program
    mounts = [Mount(path, path, writable=False) for path in (whole, engine) if not path.is_relative_to("/usr")]
    env = QUIET | {
        "PATH": f"{engine.parent}:{ENVIRONMENT['PATH']}",
        "npm_config_cache": str(cache / "npm"),
        "UV_CACHE_DIR": str(cache / "uv"),
        "UV_PYTHON_INSTALL_DIR": str(cache / "python"),
        "UV_NO_CONFIG": "1",
        "NODE_USE_ENV_PROXY": "1",
    }
    # Both carry their own list of authorities, which lacks any that this machine has added.
    if bundle := next((path for path in CERTIFICATES if Path(path).is_file()), None):
        env |= {"SSL_CERT_FILE": bundle, "NODE_EXTRA_CA_CERTS": bundle}
    # The agent may write the working directory's .npmrc and node_modules, and must not get the server's grants by them.
    apart = [f"--prefix={cache}"] if name == "npx" and "--offline" not in arguments else []
    return Launch([str(program), *apart, *arguments], env, [*mounts, packages])


def _find(name: str) -> Path | None:
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")]))
    return Path(found).resolve() if found else None
