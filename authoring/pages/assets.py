"""The browser libraries that pages use, out of the packages that carry them."""

import hashlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import BaseFinder, get_finders
from django.core.files.storage import FileSystemStorage
from django.core.management import call_command
from filelock import FileLock

from authoring import home

# Ace alone ships 12 MB of modes and themes, which would all be copied and compressed.
USED = {
    "django_htmx": ["htmx-2.min.js"],
    "django_ace": [
        "ace/ace.js",
        "ace/mode-yaml.js",
        "ace/mode-markdown.js",
        "ace/mode-python.js",
        "ace/ext-searchbox.js",
        "ace/css/ace.css",
        "ace/css/main-*",
    ],
}


class LibraryFinder(BaseFinder):
    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, FileSystemStorage]]:
        for package, patterns in USED.items():
            spec = find_spec(package)
            assert spec and spec.origin
            root = Path(spec.origin).parent / "static"
            for pattern in patterns:
                for path in (root / package).glob(pattern):
                    yield str(path.relative_to(root)), FileSystemStorage(root)

    def find(self, path: str, find_all: bool = False, **kwargs: Any) -> Any:
        found = [storage.path(name) for name, storage in self.list(None) if name == path]
        return found if find_all else next(iter(found), None)


def collect() -> None:
    """Copy and compress the files that are served, unless that is done. Other processes may be serving them."""
    found = [Path(storage.path(name)) for finder in get_finders() for name, storage in finder.list([])]
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(found))).hexdigest()
    with FileLock(home.folder() / "static.lock"):
        done = home.folder() / "static.stamp"
        if not (done.exists() and done.read_text() == stamp and settings.STATIC_ROOT.is_dir()):
            call_command("collectstatic", interactive=False, clear=True, verbosity=0, skip_checks=True)
            done.write_text(stamp)
