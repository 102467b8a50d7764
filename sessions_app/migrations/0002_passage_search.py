from django.db import migrations

from sessions_app import search_schema


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0001_initial")]

    operations = [migrations.RunPython(search_schema.create, search_schema.drop)]
