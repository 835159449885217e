from django.db import migrations, models

from authoring.storage.postgres import JsonText


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ModelChoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.TextField()),
                ("guided", models.BooleanField(default=False)),
                ("local_source", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="ModelPrice",
            fields=[
                ("model", models.TextField(primary_key=True, serialize=False)),
                ("input_usd", models.DecimalField(decimal_places=6, max_digits=12)),
                ("output_usd", models.DecimalField(decimal_places=6, max_digits=12)),
            ],
        ),
        migrations.CreateModel(
            name="StoredProvider",
            fields=[
                ("name", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("base_url", models.TextField()),
                ("encrypted_key", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", JsonText(default=dict)),
            ],
        ),
    ]
