"""The harnesses that an agent could move to, and how each would stand in this installation."""

from dataclasses import dataclass
from pathlib import Path

from runtime.harnesses.fit import vendor_of
from runtime.harnesses.install import INSTALLABLE
from runtime.harnesses.names import canonical
from runtime.harnesses.outside.kinds import is_outside, kind_of
from runtime.harnesses.outside.lacks import lacks as outside_lacks
from runtime.harnesses.vendors import VENDORS
from runtime.models.auth import misfit_here, model_name
from runtime.models.catalog import Catalog
from runtime.needs import can_hold_vendors, model_lack, vendor_lack
from runtime.server_settings import ServerSettings
from runtime.spec.executor import Executor
from runtime.spec.schema import AgentBody, AgentSpec

OWN_LOOP = "Greenroom's own loop"
ITS_OWN = "the harness's own model"
WITHOUT_MODEL = {"model": None, "auth": None, "context_window": None}


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    model: str | None
    """What it would run on, once a model that it cannot speak to is dropped."""
    misfit: str | None
    """The file's model, if it cannot speak to that."""
    missing: str | None
    """Why the harness itself cannot start."""
    model_lack: str | None
    installable: bool = False

    @property
    def metered(self) -> bool:
        return not is_outside(self.name)


def awaits_install(name: str, settings: ServerSettings, harnesses: Path | None) -> bool:
    """Whether an admin's click on Install is what it lacks."""
    vendor = INSTALLABLE.get(name)
    is_on = not is_outside(name) or kind_of(name) in settings.outside_harnesses
    return bool(vendor and is_on and can_hold_vendors() and vendor_lack(vendor, harnesses))


def names_here(settings: ServerSettings) -> list[str]:
    """Those that take one line of a file. A remote or a container's harness takes more."""
    outside = ("cursor", *(f"acp:{name}" for name in settings.acp_commands))
    return ["api", *VENDORS, *(name for name in outside if kind_of(name) in settings.outside_harnesses)]


def names_for(spec: AgentSpec, settings: ServerSettings) -> list[str]:
    """Always with its own."""
    listed = spec.allowed_harnesses or names_here(settings)
    return list(dict.fromkeys(map(canonical, (*listed, spec.executor.harness))))


def choice_of(
    name: str, executor: Executor, catalog: Catalog, settings: ServerSettings, harnesses: Path | None
) -> Choice:
    moved, vendor = executor.model_copy(update={"harness": name}), vendor_of(name)
    installable = awaits_install(name, settings, harnesses)
    if is_outside(name):
        lacks = outside_lacks(AgentBody(executor=moved), settings, harnesses)
        missing = next((each.message for each in lacks), None)
        return Choice(name, name, executor.model or ITS_OWN, None, missing, None, installable)
    if vendor is None and name != "api":
        return Choice(name, name, None, None, f'Greenroom does not run the harness "{name}".', None)
    misfit = executor.model if misfit_here(moved, settings, catalog) else None
    if misfit:
        moved = moved.model_copy(update=WITHOUT_MODEL)
    return Choice(
        name,
        vendor.title if vendor else OWN_LOOP,
        model_name(moved, settings, catalog) or catalog.default,
        misfit,
        vendor_lack(vendor, harnesses) if vendor else None,
        model_lack(moved, catalog, settings),
        installable,
    )
