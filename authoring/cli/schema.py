import argparse

from authoring.cli.exits import SUCCESS
from runtime.spec.json_schema import agent_schema_text


def main(arguments: argparse.Namespace) -> int:
    print(agent_schema_text(), end="")
    return SUCCESS
