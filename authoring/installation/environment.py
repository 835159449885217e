"""The installation's models: what the environment says, over what an admin has stored. Needs no Django."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from authoring import home
from runtime.models.allowed import Allowed
from runtime.models.catalog import LOCAL, Catalog, providers_in, suggested_model
from runtime.models.local.install import DEFAULT_SOURCE, model_file
from runtime.models.local.provider import LocalProvider
from runtime.models.provider import Provider


@dataclass(frozen=True)
class StoredModels:
    model: str = ""
    guided: bool = False
    local_source: str = ""
    providers: Mapping[str, Provider] = field(default_factory=dict)
    prices: Mapping[str, tuple[Decimal, Decimal]] = field(default_factory=dict)
    allowed: Allowed = list


def local_source(stored: StoredModels) -> str:
    return os.environ.get("GREENROOM_LOCAL_MODEL") or stored.local_source or DEFAULT_SOURCE


def build_catalog(stored: StoredModels) -> Catalog:
    providers = {**providers_in(os.environ), **stored.providers}
    default = os.environ.get("GREENROOM_MODEL") or stored.model or suggested_model(providers)
    providers[LOCAL] = LocalProvider(model_file(local_source(stored), home.models()))
    small = default == LOCAL or (stored.guided and default == stored.model)
    return Catalog(providers, default, stored.prices, small, stored.allowed)
