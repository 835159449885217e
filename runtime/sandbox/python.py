"""Greenroom's own Python for a lasting program: a virtual environment that borrows the installed packages."""

import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from runtime.sandbox import launch
from runtime.sandbox.grants import OWN_FILES, Mount
from runtime.sandbox.sandbox import ENVIRONMENT

# Not where they are on the host, which may be inside a home folder or the checkout.
SEEN_AS = Path("/run/python")
CALLS = "greenroom_calls"


@dataclass(frozen=True)
class Python:
    mounts: Sequence[Mount]
    programs: Path
    own_files: Path

    @classmethod
    def make(cls, folder: Path, own_files: Path, confined: bool) -> Self:
        """Fill an empty folder. Without a sandbox nothing is mounted, so everything keeps its real path."""
        sources = [folder, *package_folders()]
        targets = [SEEN_AS / str(number) for number in range(len(sources))] if confined else sources
        own_files = OWN_FILES if confined else own_files
        (folder / "pyvenv.cfg").write_text(f"home = {launch.python().parent}\ninclude-system-site-packages = false\n")
        (folder / "bin").mkdir()
        for name in ("python", "python3"):
            (folder / "bin" / name).symlink_to(launch.python())
        site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        site.mkdir(parents=True)
        shutil.copy(launch.WORKER / f"{CALLS}.py", site)
        (site / "greenroom.pth").write_text("".join(f"{path}\n" for path in (own_files, *targets[1:])))
        mounts = [Mount(source, target, writable=False) for source, target in zip(sources, targets, strict=True)]
        return cls(mounts if confined else (), targets[0] / "bin", own_files)

    def env(self, env: Mapping[str, str]) -> dict[str, str]:
        return {**env, "PATH": f"{self.programs}:{env.get('PATH', ENVIRONMENT['PATH'])}"}

    def command(self, words: Sequence[str]) -> list[str]:
        """The command, with each path under /agent turned into the one that the program sees."""
        prefix = f"{OWN_FILES}/"
        return [f"{self.own_files}/{word.removeprefix(prefix)}" if word.startswith(prefix) else word for word in words]


def package_folders() -> list[Path]:
    """Only these of `sys.path`: the rest is the standard library, the checkout and the current folder."""
    folders = (Path(entry) for entry in sys.path)
    return [path.resolve() for path in folders if path.name in ("site-packages", "dist-packages") and path.is_dir()]
