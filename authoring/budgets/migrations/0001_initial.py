import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from authoring.storage.postgres import JsonText


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("spent", models.BigIntegerField(default=0)),
                ("held", models.BigIntegerField(default=0)),
                ("topped_up", models.BigIntegerField(db_default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Total",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "kind",
                        "period",
                        "payer",
                        "start",
                        "name",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("kind", models.CharField(max_length=5)),
                ("period", models.CharField(max_length=5)),
                ("payer", models.BigIntegerField()),
                ("start", models.DateField()),
                ("name", models.TextField()),
                ("cost", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("holder", models.TextField(primary_key=True, serialize=False)),
                ("daily", models.PositiveBigIntegerField(null=True)),
                ("monthly", models.PositiveBigIntegerField(null=True)),
                (
                    "team",
                    models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, to="accounts.team"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Charge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent_id", models.UUIDField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("day", models.DateField(db_index=True)),
                ("model", models.TextField()),
                ("keys", JsonText()),
                ("held", models.BigIntegerField()),
                ("worker", models.BigIntegerField(null=True)),
                ("cost", models.BigIntegerField(null=True)),
                ("tokens", JsonText(default=dict)),
                ("price", models.TextField(default="")),
                ("estimated", models.BooleanField(default=False)),
                ("first_cost", models.BigIntegerField(null=True)),
                ("payer", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("cost", None)), fields=["id"], name="unsettled"),
                    models.Index(condition=models.Q(("estimated", True)), fields=["day"], name="estimates"),
                ],
            },
        ),
        migrations.CreateModel(
            name="TopUpRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("holder", models.TextField()),
                ("period", models.CharField(max_length=5)),
                ("lapses", models.DateField()),
                ("note", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("granted", models.PositiveBigIntegerField(null=True)),
                ("answered", models.DateTimeField(null=True)),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("granted", None)),
                        fields=("lapses", "person", "holder", "period"),
                        name="one_request",
                    )
                ],
            },
        ),
    ]
