"""The OpenAI Agents SDK, which has no tools of its own."""

import json

from runtime.harnesses.vendor import BRIDGE, NO_KEY, SCRIPTS, Setup, Start, Vendor
from runtime.harnesses.vendors.settings import GATEWAY_V1, GPT, OUR_SCRIPT, PATIENCE_SECONDS

VERSION = "0.30.0"


def start(setup: Setup) -> Start:
    bridge = BRIDGE if setup.has_tools else None
    settings = {"model": setup.model, "prompt": setup.prompt, "bridge": bridge, "patience": PATIENCE_SECONDS}
    return Start(
        command=["python", str(SCRIPTS / "run_openai_agents.py"), json.dumps(settings)],
        env={"OPENAI_BASE_URL": GATEWAY_V1, "OPENAI_API_KEY": NO_KEY},
    )


VENDOR = Vendor(
    name="openai-agents",
    title="OpenAI Agents SDK",
    version=VERSION,
    megabytes=105,
    wires={"openai": "chat"},
    default_model=GPT,
    start=start,
    control=OUR_SCRIPT,
    pip=[f"openai-agents=={VERSION}"],
)
