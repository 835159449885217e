from django.apps import AppConfig

from authoring.accounts.signals import person_removed


class ConnectionsConfig(AppConfig):
    name = "authoring.connections"

    def ready(self) -> None:
        from authoring.connections.store import forget_person

        person_removed.connect(forget_person)
