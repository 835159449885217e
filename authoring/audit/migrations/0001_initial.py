import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("kind", models.CharField(max_length=20)),
                ("text", models.TextField()),
                ("agent_id", models.UUIDField(null=True)),
                (
                    "actor",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "id"], name="entries_by_kind"),
                    models.Index(fields=["actor", "id"], name="entries_by_actor"),
                    models.Index(fields=["agent_id", "id"], name="entries_by_agent_id"),
                    models.Index(fields=["actor", "kind", "id"], name="entries_by_actor_kind"),
                    models.Index(fields=["agent_id", "kind", "id"], name="entries_by_agent_id_kind"),
                ],
            },
        ),
    ]
