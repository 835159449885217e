"""Make the built-in model ready: download it, and convert it if it is not a GGUF file already."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from runtime.installing import InstallFailed, OnProgress, Progress

DEFAULT_SOURCE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMOLLM2_VOCABULARY = 49152


def missing_packages() -> str | None:
    if all(importlib.util.find_spec(name) for name in ("xllamacpp", "gguf")):
        return None
    return f'The local model needs extra packages. Run: {sys.executable} -m pip install "greenroom[local]"'


def model_file(source: str, models: Path) -> Path:
    """Where the GGUF file for a path or a Hugging Face name is, or will be."""
    path = Path(source).expanduser()
    return path if path.is_absolute() or path.is_file() else models / f"{source.replace('/', '--')}.gguf"


def install(source: str, models: Path, report: OnProgress) -> None:
    import httpx2
    from filelock import FileLock

    from runtime.models.local.download import DownloadFailed

    if advice := missing_packages():
        raise InstallFailed(advice)
    target = model_file(source, models)
    models.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(models / "download.lock"):
            if not target.is_file():
                _fetch(source, target, report)
    except DownloadFailed as error:
        raise InstallFailed(str(error)) from error
    except (httpx2.HTTPError, OSError) as error:
        cause = re.sub(r"^\[Errno -?\d+\] ", "", str(error)).rstrip(".") or "no answer"
        raise InstallFailed(f"The download stopped ({cause}). Try again to go on from there.") from error


def _fetch(source: str, target: Path, report: OnProgress) -> None:
    from runtime.models.local.download import Repository

    repository, folder = Repository(source), target.with_suffix(".download")
    with repository.client:
        files = repository.wanted_files()
        folder.mkdir(exist_ok=True)
        before, total = 0, sum(file.size for file in files)

        def on_bytes(have: int) -> None:
            report(Progress("Downloading", before + have, total))

        for file in files:
            repository.fetch(file, folder, on_bytes)
            before += file.size
            if file.path == "config.json":
                _check_convertible(source, folder)
    ready = folder / files[0].path
    if ready.suffix != ".gguf":
        report(Progress("Converting"))
        ready = folder / "converted.gguf"
        # A process of its own gives its gigabytes back when it ends.
        command = [sys.executable, "-P", "-m", "runtime.models.local.convert", str(folder), str(ready)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise InstallFailed(f"The conversion failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    ready.rename(target)
    shutil.rmtree(folder)


def _check_convertible(source: str, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") != "llama" or config.get("vocab_size") != SMOLLM2_VOCABULARY:
        raise InstallFailed(f'Only SmolLM2 models can be converted. Name a repository with a GGUF file of "{source}".')
