"""The admin and the forms of django.contrib.auth, on an encrypted user model."""

from pathlib import Path

from harness import Database
from project import add_customers, first_builds

SESSION = """
from django.contrib import admin
from django.contrib.auth.forms import AuthenticationForm
from django.test import RequestFactory
from shop.models import Customer

class Staff:
    pk, is_active, is_staff = 1, True, True
    def has_perm(self, *_): return True
    def has_module_perms(self, *_): return True

class CustomerAdmin(admin.ModelAdmin):
    list_display, list_filter, search_fields = ["email", "born"], ["last_login"], ["=email"]

def request(**query):
    made = RequestFactory().get("/", query)
    made.user = Staff()
    return made

site = CustomerAdmin(Customer, admin.AdminSite())
assert not site.check()
assert len(site.get_changelist_instance(request()).result_list) == 2
(found,) = site.get_changelist_instance(request(q="C2@example.com")).result_list
form = site.get_form(request(), found, fields=["email", "born"])
assert type(form.base_fields["born"].widget).__name__ == "AdminDateWidget"
assert not form({"email": "c1@example.com", "born": "2000-01-02"}, instance=found).is_valid()
found.set_password("secret")
form({"email": "new@example.com", "born": "2000-01-02"}, instance=found).save()

assert AuthenticationForm(data={"username": "new@example.com", "password": "secret"}).is_valid()
assert [user.pk for user in Customer.objects.filter(email__iexact="NEW@example.com")] == [found.pk]
print("all done")
"""


def test_the_admin_lists_searches_and_edits(tmp_path: Path) -> None:
    database = Database("sqlite", tmp_path)
    _, new = first_builds(database)
    add_customers(database, 2)
    database.run()
    with (new.folder / "shop/settings.py").open("a") as settings:
        settings.write('INSTALLED_APPS += ["django.contrib.admin"]')
    assert "all done" in new.manage("shell", "-c", SESSION, has_key=True)
    database.migrator("verify")
