"""A schedule in a running server, and a system that calls its webhook."""

from datetime import UTC, datetime, timedelta

import httpx2
from standardwebhooks import Webhook

from tests.support.agents import PLAIN
from tests.support.server import Conversation, until


class Scheduled:
    def __init__(self, person, source=PLAIN, **fields):
        body = {"agent": person.agent(source), "name": "Report", "message": "Go"} | fields
        response = person.http.post("schedules", json=body)
        assert response.status_code == 201, response.text
        self.person, self.made = person, response.json()
        self.path = f"schedules/{self.made['id']}"

    def post(self, route, **body):
        return self.person.http.post(f"{self.path}/{route}", json=body)

    def runs(self):
        return self.person.http.get(f"{self.path}/runs").json()["runs"][::-1]

    def ended(self):
        until(lambda: (runs := self.runs()) and all(run["status"] not in ("queued", "running") for run in runs))
        return self.runs()

    def conversation(self, run):
        return Conversation(self.person, run["conversation"], self.made["agent"])

    def deliver(self, body, delivery="one", age=0, secret=None, **changed):
        sent = datetime.now(UTC) - timedelta(seconds=age)
        signature = Webhook(secret or self.made["secret"]).sign(delivery, sent, body)
        headers = {"webhook-id": delivery, "webhook-timestamp": str(int(sent.timestamp()))}
        return self.call(changed.get("sent", body), headers | {"webhook-signature": signature})

    def call(self, body, headers):
        return httpx2.post(self.made["url"], content=body, headers=headers, trust_env=False, timeout=30)

    def age(self, minutes):
        """As if it had been made that long ago, and nothing had ticked since."""
        installation = self.person.installation
        earlier = "{} + CAST(? AS interval)" if "DATABASE_URL" in installation.environment else "datetime({}, ?)"
        times = ", ".join(f"{column} = {earlier.format(column)}" for column in ("since", "next_at"))
        shift, key = f"-{minutes} minutes", self.made["id"].replace("-", "")
        installation.query(f"UPDATE schedules_schedule SET {times} WHERE id = ?", shift, shift, key)
