import json

from django.contrib.auth import authenticate
from django.db import IntegrityError, transaction
from django.http import HttpRequest, JsonResponse
from django.urls import path

from .models import Customer


def sign_up(request: HttpRequest) -> JsonResponse:
    """Rely on the database alone to refuse a second account."""
    form = json.loads(request.body)
    customer = Customer(email=form["email"], **form["values"])
    customer.set_password(form["password"])
    try:
        customer.save()
    except IntegrityError:
        return JsonResponse({}, status=409)
    return JsonResponse({"id": customer.pk})


def log_in(request: HttpRequest) -> JsonResponse:
    form = json.loads(request.body)
    customer = authenticate(request, username=form["email"], password=form["password"])
    if customer is None:
        return JsonResponse({}, status=401)
    return JsonResponse({name: getattr(customer, name) for name in ("id", "born", "balance", "profile", "points")})


def edit(request: HttpRequest) -> JsonResponse:
    form = json.loads(request.body)
    customers = Customer.objects.filter(email=form["email"])
    if form["by"] == "update":
        return JsonResponse({"rows": customers.update(**form["values"])})
    with transaction.atomic():
        customer = customers.get()
        for name, value in form["values"].items():
            setattr(customer, name, value)
        customer.save(update_fields=form["values"] if form["by"] == "update_fields" else None)
    return JsonResponse({"rows": 1})


urlpatterns = [path("sign-up", sign_up), path("log-in", log_in), path("edit", edit)]
