"""A tiny harness that the real pip installs from a folder."""

import dataclasses
import zipfile

from runtime.harnesses.vendors import VENDORS

TOY = dataclasses.replace(VENDORS["claude-sdk"], name="toy", title="Toy", version="2.0", megabytes=1, pip=["toy==2.0"])


def offline_index(folder, monkeypatch):
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def publish_toy(index):
    with zipfile.ZipFile(index / "toy-2.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy.py", "ANSWER = 42\n")
        wheel.writestr("toy-2.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 2.0\n")
        wheel.writestr("toy-2.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("toy-2.0.dist-info/RECORD", "")
