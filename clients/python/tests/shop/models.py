from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Customer(AbstractBaseUser):
    email = models.EmailField(unique=True)
    born = models.DateField(null=True)
    balance = models.DecimalField(max_digits=10, decimal_places=2, default=0)
    profile = models.JSONField(default=dict)
    points = models.PositiveIntegerField(default=0)

    USERNAME_FIELD = "email"
    objects = BaseUserManager["Customer"]()
