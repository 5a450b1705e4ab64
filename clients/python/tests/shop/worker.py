"""Serves one request for each line of standard input."""

import json
import sys
from typing import Any

import django
from django.db import NotSupportedError, connection
from django.test import Client


def serve(client: Client, url: str, form: dict[str, Any]) -> dict[str, Any]:
    is_retry = False
    while True:
        try:
            response = client.post(url, form, content_type="application/json")
        except NotSupportedError as error:
            if is_retry or "cached plan must not change result type" not in str(error):
                raise
            connection.close()
            is_retry = True
        else:
            return {"status": response.status_code, "body": response.json(), "retried": is_retry}


def main() -> None:
    django.setup()
    client = Client()
    print("ready", flush=True)
    for line in sys.stdin:
        try:
            answer = serve(client, *json.loads(line))
        except Exception as error:  # noqa: BLE001
            answer = {"status": 500, "body": repr(error), "retried": False}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
