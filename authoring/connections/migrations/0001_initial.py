import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from authoring.storage.postgres import JsonText


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Record",
            fields=[
                ("key", models.CharField(max_length=128, primary_key=True, serialize=False)),
                ("server", models.CharField(max_length=64)),
                ("encrypted", models.TextField()),
                ("expires", models.DateTimeField(null=True)),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("server", models.CharField(max_length=64)),
                ("url", models.TextField()),
                ("name", models.TextField()),
                ("agent_id", models.UUIDField()),
                ("wanted", models.BooleanField(default=True)),
                ("challenge", JsonText(default=dict)),
                ("signed_in", models.DateTimeField(null=True)),
                ("encrypted_client", models.TextField(default="")),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "server"), name="one_connection_a_server")],
            },
        ),
    ]
