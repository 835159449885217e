"""An agent as one file in our own format, with the files that it uses under `files`."""

from runtime.formats.convert import CannotConvert, convert
from runtime.formats.written import yaml_of
from runtime.knowledge.pointer import pointers_in
from runtime.spec.own_files import Given
from runtime.spec.reader import Package, read_agent


def one_file(package: Package) -> str:
    """Raises ValueError, with the cause."""
    if pointers_in(package.files):
        raise ValueError("This agent has documents, so it cannot be written as one file.")
    reading = package.read()
    try:
        written = convert(reading, "greenroom")
    except CannotConvert as error:
        raise ValueError(str(error)) from error
    if written.losses:
        raise ValueError(f"This agent cannot be written as one file. {written.losses[0].text}")
    source = written.package.source
    ours = read_agent(source, written.package.filename, Given(written.package.files))
    assert ours.spec
    files = {"files": ours.spec.files}
    newline = "\r\n" if "\r\n" in source else "\n"
    appended = source + ("" if source.endswith("\n") else newline) + yaml_of(files).replace("\n", newline)
    # The first two keep the author's comments and layout.
    for text in (source, appended, yaml_of(ours.data | files)):
        if (again := read_agent(text)).spec == ours.spec:
            return text
    cause = f" {again.blocking[0].message}" if again.spec is None else ""
    raise ValueError(f"This agent cannot be written as one file.{cause}")
