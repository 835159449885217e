"""Fetch a model's files from Hugging Face. A download that is interrupted goes on where it stopped."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx2

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
PREFERRED_GGUF = ("q8_0", "q4_k_m", "")


class DownloadFailed(Exception):
    pass


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    sha256: str | None


class Repository:
    """`owner/name`, or `owner/name/file.gguf` for one of several GGUF files."""

    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[\w-][\w.-]*/[\w-][\w.-]*(/[\w-][\w.-]*\.gguf)?", name):
            raise DownloadFailed(f'"{name}" is neither a GGUF file on this machine nor a name such as owner/model.')
        owner, model, *file = name.split("/")
        self.name, self.only = f"{owner}/{model}", file
        token = os.environ.get("HF_TOKEN")
        self.client = httpx2.Client(
            base_url=os.environ.get("HF_ENDPOINT", "https://huggingface.co"),
            headers={"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {}),
            follow_redirects=True,
            timeout=httpx2.Timeout(300, connect=20),
        )

    def wanted_files(self) -> list[RemoteFile]:
        """One GGUF file if there is any, or else what a conversion needs."""
        response = self.client.get(f"/api/models/{self.name}/tree/main")
        if response.status_code in (401, 403, 404):
            raise DownloadFailed(f'Hugging Face has no public model "{self.name}".')
        files = [
            RemoteFile(item["path"], item["size"], item.get("lfs", {}).get("oid"))
            for item in response.raise_for_status().json()
            if item["type"] == "file" and "/" not in item["path"] and item["path"] in (self.only or [item["path"]])
        ]
        whole = [file for file in files if file.path.endswith(".gguf") and not re.search("-of-|mmproj", file.path)]
        for kind in PREFERRED_GGUF:
            if matching := [file for file in whole if kind in file.path.lower()]:
                return matching[:1]
        weights = [file for file in files if re.fullmatch(r"model(-\d+-of-\d+)?\.safetensors", file.path)]
        settings = [file for file in files if file.path in SOURCE_FILES]
        if not weights or len(settings) < len(SOURCE_FILES):
            raise DownloadFailed(f'"{self.name}" holds neither that GGUF file nor weights that can be converted.')
        return [*settings, *weights]

    def fetch(self, file: RemoteFile, folder: Path, on_bytes: Callable[[int], None]) -> None:
        """Download one file. `on_bytes` hears how much of it is on disk."""
        target, partial = folder / file.path, folder / f"{file.path}.part"
        if target.exists():
            return
        have = partial.stat().st_size if partial.exists() else 0
        if shutil.disk_usage(folder).free < file.size - have:
            raise DownloadFailed(f"The disk has no room for {file.size / 1e9:.1f} GB in {folder}.")
        if have < file.size:
            headers = {"Range": f"bytes={have}-"} if have else {}
            with self.client.stream("GET", f"/{self.name}/resolve/main/{file.path}", headers=headers) as response:
                resumed = response.raise_for_status().status_code == httpx2.codes.PARTIAL_CONTENT
                with partial.open("ab" if resumed else "wb") as output:
                    for chunk in response.iter_bytes():
                        output.write(chunk)
                        on_bytes(output.tell())
        with partial.open("rb") as written:
            intact = file.sha256 in (None, hashlib.file_digest(written, "sha256").hexdigest())
        if not intact or partial.stat().st_size != file.size:
            partial.unlink()
            raise DownloadFailed(f"{file.path} arrived damaged. Try again.")
        partial.rename(target)
