from django.db import models

from authoring.storage.postgres import JsonText


class StoredProvider(models.Model):
    """A provider that an admin entered. It wins over one of the same name in the environment."""

    name = models.CharField(primary_key=True, max_length=20)
    base_url = models.TextField()
    encrypted_key = models.TextField()


class ModelChoice(models.Model):
    """The installation's model. There is at most one row."""

    model = models.TextField()
    guided = models.BooleanField(default=False)
    local_source = models.TextField(default="")


class ModelPrice(models.Model):
    """Dollars for a million tokens."""

    model = models.TextField(primary_key=True)
    input_usd = models.DecimalField(max_digits=12, decimal_places=6)
    output_usd = models.DecimalField(max_digits=12, decimal_places=6)


class StoredSettings(models.Model):
    """`Settings` as JSON, with its keys encrypted. There is at most one row."""

    data = JsonText(default=dict)
