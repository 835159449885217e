import argparse
import difflib
import json

from authoring import home
from authoring.cli.exits import SUCCESS, SetupError
from authoring.cli.printing import note, progress_line
from runtime.harnesses.install import INSTALLABLE, install, remove, state
from runtime.harnesses.names import canonical
from runtime.harnesses.vendor import Vendor
from runtime.installing import InstallFailed

COLUMNS = "{:<15}{:<10}{:<11}{:<9}{}"


def main(arguments: argparse.Namespace) -> int:
    try:
        if arguments.action == "list":
            show_all(arguments.json)
        elif arguments.action == "remove":
            remove_one(vendor_named(arguments.name))
        elif canonical(arguments.name) == "api":
            print("api is built in, and needs no install.")
        else:
            install_one(vendor_named(arguments.name))
    except InstallFailed as error:
        raise SetupError(str(error)) from error
    return SUCCESS


def vendor_named(name: str) -> Vendor:
    if vendor := INSTALLABLE.get(canonical(name)):
        return vendor
    close = difflib.get_close_matches(canonical(name), INSTALLABLE, 1)
    advice = f'Did you mean "{close[0]}"?' if close else f"Those are {', '.join(INSTALLABLE)}."
    raise SetupError(f"{json.dumps(name)} is not a harness that Greenroom installs. {advice}")


def show_all(as_json: bool) -> None:
    rows = [
        {
            "name": vendor.name,
            "title": vendor.title,
            "version": vendor.version,
            "state": state(vendor, home.harnesses()),
            "megabytes": vendor.megabytes,
            "default_model": vendor.default_model,
            "dialects": list(vendor.wires),
        }
        for vendor in INSTALLABLE.values()
    ]
    if as_json:
        print(json.dumps({"harnesses": rows}))
        return
    print(COLUMNS.format("NAME", "VERSION", "STATE", "SIZE", "DEFAULT MODEL"))
    print(COLUMNS.format("api", "-", "built in", "-", "the installation's"))
    for row in rows:
        print(COLUMNS.format(row["name"], row["version"], row["state"], f"{row['megabytes']} MB", row["default_model"]))


def install_one(vendor: Vendor) -> None:
    home.create()
    if state(vendor, home.harnesses()) != "installed":
        note(f"Installing {vendor.title} {vendor.version}, about {vendor.megabytes} MB.")
    with progress_line() as show:
        folder = install(vendor, home.harnesses(), show)
    print(f"{vendor.name} {vendor.version} is installed in {folder}")


def remove_one(vendor: Vendor) -> None:
    home.create()
    print(f"{vendor.name} is removed." if remove(vendor, home.harnesses()) else f"{vendor.name} was not installed.")
