"""`push` and `pull`, of one agent and of a team's whole folder."""

from tests.benchmarks.timing import report, timed
from tests.support.agents import WORKER


def syncing(server, person):
    def run(command, folder, said, count):
        done = server.command(command, "--server", server.url, cwd=folder)
        assert done.stdout.count(said) == count, done.stderr

    server.environment["GREENROOM_TOKEN"] = person.headers["Authorization"].removeprefix("Bearer ")
    (here := server.home.parent / "here").mkdir()
    for count in (1, 300):
        (there := server.home.parent / f"there{count}").mkdir()
        before = len(list(here.glob("*.yaml")))
        for number in range(before, count):
            (here / f"a{number}.yaml").write_text(WORKER.replace("plain", f"a{number}"))
        report(f"greenroom push of {count}, all new", [timed(run, "push", here, "created", count - before)])
        report(f"greenroom push of {count}, unchanged", [timed(run, "push", here, "up to date", count)])
        report(f"greenroom pull of {count}, all new", [timed(run, "pull", there, "version 1", count)])
        report(f"greenroom pull of {count}, unchanged", [timed(run, "pull", there, "nothing new", count)])
