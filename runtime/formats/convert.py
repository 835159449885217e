"""An agent in another format, with a list of what that format cannot say."""

from importlib import import_module
from typing import Literal

from runtime.formats.written import Loss, Written, yaml_of
from runtime.spec.gains import gains
from runtime.spec.powers import powers_of
from runtime.spec.reader import Package, Reading

Target = Literal["greenroom", "omnigent", "adl", "markdown"]


class CannotConvert(Exception):
    pass


def convert(reading: Reading, to: Target) -> Written:
    """Each other format has `write(spec) -> Written`. What comes out is read again, in case a writer missed a loss."""
    if (spec := reading.spec) is None:
        raise CannotConvert("The file has errors. Mend them first.")
    written: Written = _ours(reading) if to == "greenroom" else import_module(f"runtime.formats.{to}.write").write(spec)
    package = written.package
    again = package.read()
    if again.spec is None:
        raise CannotConvert(f"This agent cannot be written as {to}. {again.blocking[0].message}")
    wider = gains(powers_of(spec), powers_of(again.spec))
    dropped = [text for label, text in spec.unsupported.items() if label not in again.spec.unsupported]
    losses = [*written.losses, *(Loss(f"There it can also {words}.", True) for words in wider)]
    return Written(package, list(dict.fromkeys([*losses, *(Loss(text, True) for text in dropped)])))


def _ours(reading: Reading) -> Written:
    if reading.is_ours:
        return Written(reading.package)
    assert reading.spec
    inline = reading.data.get("files", {})
    beside = {
        name: text for name, text in reading.package.files.items() if name in reading.spec.files and name not in inline
    }
    data = {key: reading.data[key] for key in ("name", "description") if key in reading.data} | reading.data
    return Written(Package("agent.yaml", yaml_of(data), beside))
