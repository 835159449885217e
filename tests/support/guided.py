"""The builder without a server, and a scripted stand-in for a small model."""

import contextlib
import json

from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog, providers_in
from runtime.sandbox.grants import Place
from tests.support.script import says


@contextlib.asynccontextmanager
async def host_for(model, folder, small):
    environment = model.environment()
    catalog = Catalog(providers_in(environment), environment["GREENROOM_MODEL"], small_default=small)
    yield Host(catalog, MemoryLedger(), Place(folder / "workspace"), folder)
    await catalog.close()


def small_model(**proposal):
    """It proposes this agent and one message for every eval, and as a judge it agrees."""

    def answer(request):
        system = json.dumps(request["system"])
        if "Name the assistant" in system:
            return says(json.dumps({"name": "Helper", "input": "chat", "action": "replies"} | proposal))
        if "output_config" in request:
            return says('{"message": "A message about discounts"}')
        return says("YES" if "You grade" in system else "Hello.")

    return answer
