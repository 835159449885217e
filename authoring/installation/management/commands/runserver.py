from typing import Any

from daphne.management.commands.runserver import Command as DaphneCommand

from authoring import startup


class Command(DaphneCommand):  # type: ignore[misc]
    def inner_run(self, *args: Any, **options: Any) -> None:
        try:
            with startup.taking_over():
                print(startup.greeting(f"http://{self.addr}:{self.port}")[0], flush=True)
                from twisted.internet import reactor

                from authoring.asgi import application

                twisted: Any = reactor
                twisted.callLater(0, application.start)
                super().inner_run(*args, **options)
        except startup.AlreadyServing as error:
            self.stderr.write(str(error))
