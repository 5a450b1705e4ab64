"""Worker processes of the shop, and customers who never stop using it."""

import itertools
import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from project import Build

PASSWORD = "correct horse"  # noqa: S105
WORKERS = 2
VISITORS = 2


class Worker:
    def __init__(self, build: Build, variables: dict[str, str]) -> None:
        self.is_old = build.folder.name == "old"
        self.process = subprocess.Popen(
            [sys.executable, "-m", "shop.worker"],
            cwd=build.folder,
            env=build.environment | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        assert self.process.stdout.readline() == "ready\n"

    def serve(self, url: str, form: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdout
        print(json.dumps([url, form]), file=self.process.stdin, flush=True)
        return {"is_old": self.is_old, **json.loads(self.process.stdout.readline())}

    def stop(self) -> None:
        self.process.communicate(timeout=30)


@dataclass
class Account:
    id: int
    email: str
    values: dict[str, Any]


class Traffic:
    """Each visitor has accounts of its own, and so knows what each must hold."""

    def __init__(self, build: Build, accounts: list[Account]) -> None:
        self.accounts = [accounts[visitor::VISITORS] for visitor in range(VISITORS)]
        self.faults: list[str] = []
        self.counts: Counter[str] = Counter()
        self.step = "before"
        self._workers = [Worker(build, {}) for _ in range(WORKERS)]
        self._locks = [threading.Lock() for _ in range(WORKERS)]
        self._serials = itertools.count()
        self._rounds = [0] * VISITORS
        self._is_over = False
        self._racers = ThreadPoolExecutor(WORKERS * VISITORS)
        self._visitors = [threading.Thread(target=self._visit, args=[each]) for each in range(VISITORS)]
        for visitor in self._visitors:
            visitor.start()

    def go_on(self, rounds: int = 3) -> None:
        """Wait until each visitor has done everything a few more times."""
        goals = [done + rounds for done in self._rounds]
        deadline = time.monotonic() + 60
        while any(done < goal for done, goal in zip(self._rounds, goals, strict=True)):
            assert time.monotonic() < deadline, f"the application is stuck in {self.step}"
            time.sleep(0.01)
        assert not self.faults, self.faults[:5]

    def deploy(self, build: Build, **variables: str) -> None:
        """Replace one worker at a time, so that the two builds serve side by side."""
        with ThreadPoolExecutor() as starters:
            fresh = list(starters.map(lambda _: Worker(build, variables), range(WORKERS)))
        try:
            for slot, lock in enumerate(self._locks):
                with lock:
                    self._workers[slot], fresh[slot] = fresh[slot], self._workers[slot]
                self.go_on()
        finally:
            for worker in fresh:
                worker.stop()

    def stop(self) -> None:
        self._is_over = True
        for visitor in self._visitors:
            visitor.join()
        self._racers.shutdown()
        for worker in self._workers:
            worker.stop()

    def _visit(self, visitor: int) -> None:
        chance, accounts = random.Random(visitor), self.accounts[visitor]
        while not self._is_over:
            try:
                accounts.append(self._race_to_sign_up(chance))
                for account in (accounts[-1], chance.choice(accounts)):
                    self._sign_up_again(chance, account)
                    self._edit(chance, account)
                    self._log_in(chance, account)
                self._log_in(chance, chance.choice(accounts))
            except AssertionError as fault:
                self.faults.append(f"{self.step}: {fault}")
            self._rounds[visitor] += 1

    def _race_to_sign_up(self, chance: random.Random) -> Account:
        email, values = self._new_email(), _new_values(chance)
        form = {"email": email, "password": PASSWORD, "values": values}
        answers = list(self._racers.map(lambda slot: self._ask(slot, "/sign-up", form), range(WORKERS)))
        answers.sort(key=lambda answer: answer["status"])
        assert [answer["status"] for answer in answers] == [200] + [409] * (WORKERS - 1), f"racing sign-ups: {answers}"
        return Account(answers[0]["body"]["id"], email, values)

    def _sign_up_again(self, chance: random.Random, account: Account) -> None:
        form = {"email": account.email, "password": "another", "values": {}}
        answer = self._ask(chance.randrange(WORKERS), "/sign-up", form)
        assert answer["status"] == 409, f"repeated sign-up: {answer}"

    def _edit(self, chance: random.Random, account: Account) -> None:
        values = dict(chance.sample([*_new_values(chance).items(), ("email", self._new_email())], 2))
        form = {"email": account.email, "values": values, "by": chance.choice(["save", "update_fields", "update"])}
        answer = self._ask(chance.randrange(WORKERS), "/edit", form)
        assert answer["body"] == {"rows": 1}, f"edit: {answer}"
        account.email = values.pop("email", account.email)
        account.values = account.values | values

    def _log_in(self, chance: random.Random, account: Account) -> None:
        answer = self._ask(chance.randrange(WORKERS), "/log-in", {"email": account.email, "password": PASSWORD})
        assert answer["status"] == 200, f"login: {answer}"
        shown = answer["body"]
        if answer["is_old"]:
            # A build with no wrapper gets text from a widened column. Nothing in the client can change that.
            shown["points"] = int(shown["points"])
        assert shown == {"id": account.id, **account.values}, f"lost write: {answer} for {account}"

    def _ask(self, slot: int, url: str, form: dict[str, Any]) -> dict[str, Any]:
        with self._locks[slot]:
            answer = self._workers[slot].serve(url, form)
            self.counts.update([self.step] + ["retried"] * answer["retried"])
        return answer

    def _new_email(self) -> str:
        return f"new{next(self._serials)}@example.com"


def _new_values(chance: random.Random) -> dict[str, Any]:
    return {
        "born": f"{chance.randint(1920, 2010)}-0{chance.randint(1, 9)}-{chance.randint(10, 28)}",
        "balance": str(Decimal(chance.randint(-99999, 99999)).scaleb(-2)),
        "profile": {"visits": chance.randint(0, 99), "tags": ["é", None]},
        "points": chance.randint(0, 10**6),
    }
