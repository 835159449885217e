import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from authoring.storage.postgres import JsonText


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=80)),
                ("message", models.TextField()),
                ("params", JsonText(default=dict)),
                ("cron", models.TextField(default="")),
                ("every_minutes", models.PositiveIntegerField(null=True)),
                ("time_zone", models.TextField()),
                ("since", models.DateTimeField()),
                ("secret", models.TextField(default="")),
                ("approval_wait_seconds", models.PositiveIntegerField()),
                ("missed", models.CharField(max_length=8)),
                ("overlap", models.CharField(max_length=8)),
                ("paused", models.TextField(default="")),
                ("held", models.BooleanField(default=False)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("next_at", models.DateTimeField(db_index=True, null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "accepted",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.version"
                    ),
                ),
                ("agent", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="agents.agent")),
                ("payer", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                (
                    "pinned",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("timetable", "Timetable"),
                            ("catch_up", "Catch-up"),
                            ("webhook", "Webhook"),
                            ("by_hand", "Run now"),
                        ],
                        max_length=12,
                    ),
                ),
                ("due", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("missed", "Missed"),
                            ("skipped", "Skipped"),
                            ("blocked", "Blocked"),
                            ("done", "Done"),
                            ("denied", "Denied"),
                            ("over_budget", "Over budget"),
                            ("cancelled", "Cancelled"),
                            ("interrupted", "Interrupted"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("detail", models.TextField(default="")),
                ("data", models.TextField(default="")),
                ("version", models.PositiveIntegerField(null=True)),
                ("claimed", models.DateTimeField(null=True)),
                ("cost", models.BigIntegerField(null=True)),
                (
                    "conversation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="scheduled_run",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="schedules.schedule"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["schedule", "status"], name="open_runs_of_a_schedule")],
                "constraints": [models.UniqueConstraint(fields=("schedule", "key"), name="one_run_a_key")],
            },
        ),
    ]
