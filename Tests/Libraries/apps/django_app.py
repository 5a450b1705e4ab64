"""A Django application. It takes a request in JSON, stores its rows, and prints every row as the model reads it."""

import importlib
import json
import os
import sys

import django
from django.conf import settings
from django.db import connection, models

request = json.load(sys.stdin)
place = request["connection"]
settings.configure(
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends." + ("postgresql" if "host" in place else "sqlite3"),
            "NAME": place["database"],
            "HOST": place.get("host", ""),
            "USER": "postgres",
        }
    },
    **request["settings"],
    **{name: os.environ[name] for name in ["FIELD_ENCRYPTION_KEY", "SECRET_KEY", "SALT_KEY"]},
)
django.setup()

names = {"models": models} | vars(importlib.import_module(request["package"] + ".fields"))
fields = {}
exec("\n".join(request["model"]), names, fields)  # noqa: S102
fields = {name: field for name, field in fields.items() if isinstance(field, models.Field)}
for field in fields.values():
    field.null = True
meta = type("Meta", (), {"app_label": "app", "db_table": "people"})
Person = type("Person", (models.Model,), {"__module__": __name__, "Meta": meta, **fields})

if "people" not in connection.introspection.table_names():
    with connection.schema_editor() as editor:
        editor.create_model(Person)
for key, row in enumerate(request["rows"], request["first"]):
    # A form would have made Python's own values of them.
    Person.objects.create(id=key, **{name: fields[name].to_python(value) for name, value in row.items()})
json.dump([{name: repr(getattr(row, name)) for name in fields} for row in Person.objects.order_by("id")], sys.stdout)
