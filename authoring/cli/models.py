"""The installation's models, for commands that call one."""

import sys

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.library import open_installation
from authoring.installation.environment import Stored, build_catalog, local_source
from runtime.models.catalog import LOCAL, Catalog
from runtime.models.local.install import InstallFailed, Progress, install, model_file


def stored_settings() -> Stored:
    if not open_installation():
        return Stored()
    from authoring.installation.catalog import load_stored

    return load_stored()


def catalog_with(model: str | None) -> Catalog:
    """A catalog in which this model can be called. The local one is downloaded if need be."""
    stored = stored_settings()
    catalog, source = build_catalog(stored), local_source(stored)
    if (model or catalog.default) == LOCAL and not model_file(source, home.models()).is_file():
        print(f"Getting the local model {source}. This happens once.", file=sys.stderr)
        try:
            home.create()
            install(source, home.models(), ProgressLine().show)
        except InstallFailed as error:
            raise SetupError(str(error)) from error
        finally:
            print(file=sys.stderr)
    if lack := catalog.lacks(model):
        raise SetupError(lack)
    return catalog


class ProgressLine:
    last = ""

    def show(self, progress: Progress) -> None:
        share = f" {progress.done * 100 // progress.total}% of {progress.total / 1e9:.1f} GB" if progress.total else ""
        if (line := f"{progress.step}{share}") != self.last:
            self.last = line
            print(f"\r{line:<40}", end="", file=sys.stderr, flush=True)
