"""Several web processes and workers of one installation."""

import copy

from tests.support.server import Installation, Person


class Cluster:
    def __init__(self, home, environment, webs=2, workers=2):
        self.webs = [Installation(home, environment, workers=0) for _ in range(webs)]
        self.workers, self._wanted = [], workers
        self.errors, self.query = self.webs[0].errors, self.webs[0].query

    @property
    def processes(self):
        return [*(web.process for web in self.webs), *self.workers]

    def add_worker(self):
        self.workers.append(self.webs[0].new_worker())
        return self.workers[-1]

    def person(self, name, *options):
        """The same person, once at each web process."""
        first = self.webs[0].person(name, *options)
        token = first.headers["Authorization"].removeprefix("Bearer ")
        return [first, *(Person(web, token, first.link) for web in self.webs[1:])]

    def __enter__(self):
        for web in self.webs:
            web.start()
        for _ in range(self._wanted):
            self.add_worker()
        return self

    def __exit__(self, *error):
        for worker in self.workers:
            worker.kill()
            worker.communicate()
        for web in self.webs:
            web.kill()


def seen_by(person, conversation):
    """The conversation, through that person's web process."""
    other = copy.copy(conversation)
    other.person = person
    return other
