from django.db import models

from authoring.accounts.models import Person


class Secret(models.Model):
    person = models.ForeignKey(Person, models.CASCADE)
    name = models.CharField(max_length=100)
    encrypted = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "name"], name="one_secret_a_name")]
