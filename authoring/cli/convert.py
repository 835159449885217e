import argparse
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from authoring import home
from authoring.cli.eval_folders import eval_folders
from authoring.cli.exits import FAILED, SUCCESS, SetupError
from authoring.cli.library import find, folder_of
from authoring.cli.printing import confirm, note, plain
from authoring.secrets.spotting import keys_in
from runtime.formats import archives
from runtime.formats.collection import bundle_of
from runtime.formats.convert import CannotConvert, Target, convert
from runtime.formats.inline import one_file
from runtime.formats.written import Loss
from runtime.knowledge.pointer import Pointer
from runtime.knowledge.store import DocumentStore
from runtime.spec.own_files import is_path
from runtime.spec.reader import Package, Reading

WITH_EVALS = ("greenroom", "adl")


def main(arguments: argparse.Namespace) -> int:
    reading = find(arguments.path)
    for problem in reading.problems:
        if problem.severity != "needs":
            note(str(problem))
    try:
        written = convert(reading, arguments.to)
        package, left = written.package, list[str]()
        if arguments.to in WITH_EVALS:
            fixtures, left = eval_folders(reading, folder_of(arguments.path, reading))
            if holds_files(arguments.output):
                package = replace(package, files=fixtures | dict(package.files))
            elif fixtures:
                left.append("The folders that evals start from are left out. Pass -o with a folder or a .zip.")
        texts = {package.filename: package.source, **package.files}
        # Not for one file or for Markdown, which people put in a folder with their other agents.
        texts = bundle_of(package) if package.files and arguments.to != "markdown" else texts
        refuse_keys(texts)
        outputs = laid_out(package, real_files(texts, reading), arguments.to, arguments.output)
        accept([*written.losses, *map(Loss, left)], arguments.yes)
    except CannotConvert as error:
        note(f"{error} Nothing was written.")
        return FAILED
    if isinstance(outputs, str):
        sys.stdout.buffer.write((plain(outputs) if sys.stdout.isatty() else outputs).encode())
    else:
        write(outputs)
    return SUCCESS


def refuse_keys(texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        if keys := keys_in(text):
            start = text.rfind("\n", 0, keys[0].start) + 1
            lead = text[start : keys[0].start].strip()[-40:]
            where = f'{name}, after "{lead}",' if lead else name
            raise CannotConvert(f"{where} would hold what looks like a key. Write ${{{keys[0].name}}} in its place.")


def real_files(texts: Mapping[str, str], reading: Reading) -> dict[str, bytes]:
    """A document came with the agent, unless that is one of the library's."""
    came = {
        name: reading.originals[p]
        for name, text in texts.items()
        if (p := Pointer.parse(text)) and p in reading.originals
    }
    try:
        return (
            DocumentStore(home.documents()).real_files({name: texts[name] for name in texts if name not in came}) | came
        )
    except ValueError as error:
        raise CannotConvert(str(error)) from error


def holds_files(output: str | None) -> bool:
    """Whether it names a folder or a .zip."""
    if output is None or output == "-":
        return False
    # Path.is_dir raises on a name that is too long.
    return output.endswith("/") or Path(output).suffix.lower() in ("", ".zip") or os.path.isdir(output)  # noqa: PTH112


def laid_out(package: Package, files: Mapping[str, bytes], to: Target, output: str | None) -> dict[Path, bytes] | str:
    """The files to make, or the text for standard output."""
    if output is None or output == "-":
        return as_one(package, to)
    path = Path(output)
    if path.suffix.lower() == ".zip":
        outputs = {path: archives.pack(files)}
    elif path.name.lower().endswith((".gz", ".tgz", ".tar")):
        raise SetupError("The only archive that is written is a .zip.")
    elif holds_files(output):
        if not all(map(is_path, files)):
            raise CannotConvert("One of its files has a path that leads outside its folder.")
        outputs = {path / name: data for name, data in files.items()}
        inner = (path / parent for name in files for parent in Path(name).parents[:-1])
        if link := next(filter(os.path.islink, inner), None):
            raise SetupError(plain(f"{link} is a link, and nothing is written through one."))
    else:
        outputs = {path: as_one(package, to).encode()}
    if taken := next(filter(os.path.lexists, outputs), None):
        raise SetupError(plain(f"{taken} exists already. Name another place, or remove it."))
    return outputs


def as_one(package: Package, to: Target) -> str:
    if not package.files:
        return package.source
    advice = "Pass -o with a folder or a .zip."
    if to != "greenroom":
        raise SetupError(f"As {to}, this agent is {len(package.files) + 1} files. {advice}")
    try:
        return one_file(package)
    except ValueError as error:
        raise SetupError(plain(f"{error} {advice}")) from error


def accept(losses: list[Loss], yes: bool) -> None:
    for loss in sorted(losses, key=lambda loss: loss.restriction):
        note(f"{'lost restriction' if loss.restriction else 'lost'}: {loss.text}")
    if yes or not any(loss.restriction for loss in losses):
        return
    if not sys.stdin.isatty():
        raise CannotConvert("The agent could do more in that format. Pass --yes to accept that.")
    if not confirm("The agent could do more in that format. Convert it anyway?"):
        raise CannotConvert("The loss was not accepted.")


def write(outputs: Mapping[Path, bytes]) -> None:
    """All or none, since the part that is missing could be a restriction."""
    made = []
    for path, data in outputs.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                made.append(path)
                file.write(data)
        except OSError as error:
            for each in made:
                each.unlink()
            raise SetupError(plain(f"Cannot write {path}: {error.strerror}.")) from error
    print(plain("\n".join(map(str, made))))
