"""Back up and restore a million events, on both databases. Alone: python -m tests.benchmarks.backup"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import report
from tests.stored.opening import VERSIONS, open_stored
from tests.support.server import Installation
from tests.support.services import Services

MILLION_EVENTS = """
with recursive numbers(seq) as (select 1001 union all select seq + 1 from numbers where seq < 1001000)
insert into conversations_storedevent (conversation_id, seq, json)
select (select min(id) from conversations_conversation), seq,
    json_object('seq', seq, 'at', 1.8e9 + seq, 'kind', 'text', 'text', hex(randomblob(30)))
from numbers
"""


def measure(work, installation, *arguments):
    start = time.perf_counter()
    process = subprocess.Popen([installation.program, *arguments], env=installation.environment, stdout=subprocess.PIPE)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    report(f"{work}, a million events", [time.perf_counter() - start], "s")
    report("  its own processor time", [used.ru_utime + used.ru_stime], "s")
    report("  its peak memory", [used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)], "MB")


def backup():
    with tempfile.TemporaryDirectory() as folder, Services() as services:
        source, sqlite = Installation(Path(folder, "source")), Installation(Path(folder, "sqlite"))
        postgres = Installation(Path(folder, "postgres"), services.environment())
        open_stored(VERSIONS[-1], source.home)
        source.query(MILLION_EVENTS)
        measure("Backup from SQLite", source, "backup", file := Path(folder, "a.tar.gz"))
        report("  the file", [file.stat().st_size / 1e6], "MB")
        measure("Restore into SQLite", sqlite, "restore", file)
        measure("Restore into PostgreSQL", postgres, "restore", file)
        measure("Backup from PostgreSQL", postgres, "backup", folder)


if __name__ == "__main__":
    backup()
