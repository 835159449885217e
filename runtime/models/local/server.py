"""Serve a GGUF file on loopback until standard input closes. Reads a key, and prints its address."""

import os
import sys
from pathlib import Path

import xllamacpp

from runtime.models.local.template import current_template

PROMPT_CACHE_MIB = 1024
# At the default of 0.8, a small model invents tools and paths.
TEMPERATURE = 0.2


def main(path: str, context_tokens: int) -> None:
    settings = xllamacpp.CommonParams()
    settings.model.path = path
    settings.hostnames, settings.port = ["127.0.0.1"], 0
    settings.api_keys = [sys.stdin.readline().strip()]
    settings.n_ctx, settings.n_parallel, settings.cache_ram_mib = context_tokens, 1, PROMPT_CACHE_MIB
    settings.ui = settings.endpoint_slots = False
    settings.verbosity = 1
    if template := current_template(Path(path)):
        settings.chat_template, settings.sampling.temp = template, TEMPERATURE
    threads = int(os.environ.get("GREENROOM_LOCAL_THREADS", min(os.cpu_count() or 1, 8)))
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = threads
    server = xllamacpp.Server(settings)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
