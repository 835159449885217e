"""Evaluates CEL, a line of JSON at a time. It is run as a script, and dies if an expression costs too much."""

import contextlib
import json
import resource
import signal
import sys
import types
from functools import lru_cache

CPU_SECONDS = 1
MEMORY_BYTES = 512 * 2**20


def main() -> None:
    sys.path[:] = json.loads(sys.argv[1])
    # The package imports its command line, which would take most of this process's time and memory.
    sys.modules["cel.cli"] = types.ModuleType("cel.cli")
    import cel
    from cel.stdlib import add_stdlib_to_context

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    compiled = lru_cache(cel.compile)
    for line in sys.stdin:
        expression, event = json.loads(line)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            context = cel.Context({"event": event})
            add_stdlib_to_context(context, ["core", "strings"])
            answer = json.dumps({"value": compiled(expression).execute(context)})
        except Exception as error:
            answer = json.dumps({"error": type(error).__name__, "detail": str(error)[:200]})
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(answer, flush=True)


if __name__ == "__main__":
    main()
