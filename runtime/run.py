"""Run one turn of an agent. The server, the command line and the builder's trials all come through here."""

from dataclasses import dataclass

from runtime.harnesses import api
from runtime.ledger import Ledger
from runtime.log import Log
from runtime.models.catalog import Catalog
from runtime.sandbox.grants import Place
from runtime.sandbox.sandbox import Sandbox
from runtime.spec.schema import AgentSpec
from runtime.tools.os_tools import os_tools
from runtime.turn import Turn


@dataclass(frozen=True)
class Host:
    """What whoever runs an agent supplies."""

    catalog: Catalog
    ledger: Ledger
    place: Place


async def run_agent(spec: AgentSpec, sandbox: Sandbox, log: Log, host: Host) -> None:
    model = await host.catalog.model(spec.executor.model)
    await Turn(spec, log, model, host.ledger, os_tools(spec, sandbox)).run(api.run)
