"""A program that puts conda-forge's Node into a folder. `install.py` lends it py-rattler."""

import asyncio
import os
import sys
from pathlib import Path

NODE = "nodejs >=22.19,<23"


async def fetch(prefix: Path) -> None:
    import rattler

    cache = prefix.with_name("conda-cache")
    client = rattler.Client.from_config(rattler.Config.load_from_default_locations("greenroom"))
    gateway, system = rattler.Gateway(cache_dir=cache, client=client), rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [NODE], gateway=gateway, virtual_packages=system)
    await rattler.install(
        packages, prefix, cache_dir=cache, client=client, execute_link_scripts=False, show_progress=False
    )


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1])))
    # One of rattler's threads may still wake while Python shuts down, which aborts the process.
    os._exit(0)
