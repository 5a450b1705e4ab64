import json
import os
from pathlib import Path

BASE_DIR = Path.cwd()
SECRET_KEY = "for tests"  # noqa: S105
ALLOWED_HOSTS = ["testserver"]
INSTALLED_APPS = ["shop", "django.contrib.contenttypes", "django.contrib.auth"]
DATABASES = {"default": json.loads(os.environ["SHOP_DATABASE"])}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "shop.Customer"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ROOT_URLCONF = "shop.views"
LOGGING = {"version": 1, "disable_existing_loggers": True}
