"""The browser libraries that pages use, out of the packages that carry them."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import BaseFinder
from django.core.files.storage import FileSystemStorage

# Ace alone ships 12 MB of modes and themes, which would be copied and compressed at every start.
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
