import argparse
import asyncio
import os
import tempfile

from authoring import home
from authoring.cli.exits import SUCCESS, WRONG_SETUP
from authoring.cli.models import stored_settings
from authoring.cli.printing import plain
from authoring.installation.environment import build_catalog
from runtime.harnesses.install import INSTALLABLE, state, unsupported
from runtime.sandbox.sandbox import probe


def main(arguments: argparse.Namespace) -> int:
    faults = [report("Data folder", str(home.folder()), folder_fault())]
    faults.append(report("Sandbox", "bubblewrap ran a command", asyncio.run(probe())))
    services = [] if faults[0] else report_services()
    if not (faults[0] or any(services[:1])):
        catalog = build_catalog(stored_settings())
        if catalog.default:
            faults.append(report("Model", f"{catalog.default} (not called)", catalog.lacks(None)))
        else:
            print("todo  Model: none yet. Run greenroom serve and choose one, or set ANTHROPIC_API_KEY.")
    report_harnesses()
    return WRONG_SETUP if any(faults + services) else SUCCESS


def report(part: str, found: str, fault: str | None) -> str | None:
    print(plain(f"FAIL  {part}: {fault}" if fault else f"ok    {part}: {found}"))
    return fault


def report_services() -> list[str | None]:
    """The database comes first."""
    if not (os.environ.get("DATABASE_URL") or os.environ.get("REDIS_URL")):
        return []
    from authoring.installation.services import findings

    return [report(*finding) for finding in findings()]


def report_harnesses() -> None:
    """No vendor's harness is needed, so none is a fault."""
    states = {name: state(vendor, home.harnesses()) for name, vendor in INSTALLABLE.items()}
    ready = [f"{name} {INSTALLABLE[name].version}" for name in states if states[name] == "installed"]
    others = "" if ready else f". {unsupported() or 'For others, see: greenroom harness list'}"
    report("Harnesses", ", ".join(["api", *ready]) + others, None)
    for name in states:
        if states[name] == "outdated":
            print(f"todo  Harness {name}: another version is installed. Run greenroom harness install {name}")


def folder_fault() -> str | None:
    try:
        tempfile.TemporaryFile(dir=home.create()).close()
    except OSError as error:
        return f"{home.folder()} cannot be written ({error.strerror}). Set GREENROOM_HOME to a folder of your own."
    return None
