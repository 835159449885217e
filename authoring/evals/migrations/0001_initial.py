import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Suite",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="agents.version",
                    ),
                ),
                ("enabled", models.PositiveIntegerField()),
                ("manual", models.PositiveIntegerField()),
                ("harness", models.TextField()),
                ("model", models.TextField()),
                ("tier", models.CharField(max_length=20)),
                ("own_key", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("model", models.TextField()),
                ("harness", models.TextField(default="")),
                ("batch", models.UUIDField(default=uuid.uuid4)),
                ("on_own_model", models.BooleanField()),
                ("by_builder", models.BooleanField()),
                ("worker", models.BigIntegerField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("ended", models.DateTimeField(db_index=True, null=True)),
                ("stopped", models.TextField(default="")),
                ("cost", models.BigIntegerField(default=0)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.TextField()),
                ("harness", models.TextField(default="")),
                ("name", models.TextField()),
                ("latest", models.BooleanField(default=True)),
                ("status", models.CharField(default="running", max_length=10)),
                ("reason", models.TextField(default="")),
                ("seconds", models.FloatField(default=0)),
                ("cost", models.BigIntegerField(default=0)),
                ("reached_outside", models.BooleanField(default=False)),
                ("transcript", models.TextField(default="")),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.version"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outcomes", to="evals.run"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "name"), name="one_outcome_a_case"),
                    models.UniqueConstraint(
                        condition=models.Q(("latest", True)),
                        fields=("version", "model", "harness", "name"),
                        name="one_latest",
                    ),
                ],
            },
        ),
    ]
