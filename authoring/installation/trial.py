"""Test a model on the spot, before it is chosen."""

from authoring.budgets.ledger import DatabaseLedger
from runtime.events import Admitted, EndTurn, Message
from runtime.log import Log
from runtime.meter import Meter
from runtime.models.calls import Request
from runtime.models.catalog import Catalog

ENOUGH_TOKENS = 32


async def fault_of(catalog: Catalog, payer_id: int) -> str | None:
    """Make one tiny, metered call to the catalog's default model."""
    log = Log("key test", [Message(text="Reply with the word OK."), Admitted()])
    try:
        meter = Meter(await catalog.model(None), DatabaseLedger(payer_id), log)
        await meter.call(Request("Be brief.", log.transcript, ENOUGH_TOKENS))
    except EndTurn as end:
        # A model that thinks first may use up so few tokens, and that still proves the key.
        return None if log.transcript.last_counted else end.reason
    finally:
        await catalog.close()
    return None


def ollama_models(address: str) -> list[str]:
    import httpx2

    try:
        listing = httpx2.get(f"{address}/api/tags", timeout=3, trust_env=False).raise_for_status().json()
        return [str(model["name"]) for model in listing["models"]]
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError, TypeError):
        return []
