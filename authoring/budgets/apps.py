from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class Budgets(AppConfig):
    name = "authoring.budgets"

    def ready(self) -> None:
        from authoring.budgets import leavers

        post_delete.connect(leavers.left, "accounts.Membership")
        post_save.connect(leavers.joined, "accounts.Membership")
