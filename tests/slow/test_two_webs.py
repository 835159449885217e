"""What one web process, and SQLite's one writer, would keep in order without being asked."""

import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from authoring.schedules.plans import MOST_SCHEDULES
from tests.support.agents import PLAIN
from tests.support.browser import PASSWORD, sign_up, submit
from tests.support.cluster import Cluster
from tests.support.waiting import until

pytestmark = pytest.mark.slow

RACERS = 8


def at_once(act, count=RACERS):
    start = threading.Barrier(count)

    def racer(number):
        start.wait()
        return act(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(racer, range(count)))


def browser(web):
    client = httpx2.Client(base_url=web.url, timeout=60)
    client.get("/sign-in/")
    return client


def post(client, path, **fields):
    return client.post(path, data=fields | {"csrfmiddlewaretoken": client.cookies["greenroom_csrf"]})


def race_to_sign_up(cluster, links, prefix):
    clients = [browser(cluster.webs[number % 2]) for number in range(RACERS)]
    paths = [httpx2.URL(links[number % len(links)]).path for number in range(RACERS)]
    assert [client.get(path).status_code for client, path in zip(clients, paths, strict=True)] == [200] * RACERS
    answers = at_once(lambda n: post(clients[n], paths[n], name=f"{prefix}{n}", new_password=PASSWORD).status_code)
    assert answers.count(302) == 1 and max(answers) < 500
    assert cluster.query("select count(*) from accounts_person where name like ?", f"{prefix}%") == [(1,)]


@pytest.fixture(scope="module")
def hub():
    """It takes requests for a model, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture(scope="module")
def shared_cluster(services, model_server, hub, tmp_path_factory):
    environment = services.environment() | model_server.environment()
    environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.getsockname()[1]}"
    with Cluster(tmp_path_factory.mktemp("webs") / "home", environment, workers=0) as cluster:
        cluster.ada = cluster.person("ada", "--admin")
        first = browser(cluster.webs[0])
        sign_up(first, httpx2.URL(cluster.ada[0].link).path)
        cluster.browsers = [first, httpx2.Client(base_url=cluster.webs[1].url, cookies=first.cookies, timeout=60)]
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    yield shared_cluster
    assert shared_cluster.errors.read_text() == ""


def test_the_first_link_of_either_process_works_and_they_make_one_admin(services, tmp_path):
    with Cluster(tmp_path / "home", services.environment(), workers=0) as cluster:
        race_to_sign_up(cluster, [web.first_link() for web in cluster.webs], "admin")


def test_an_invite_lets_one_in(cluster):
    page = post(cluster.browsers[0], "/people/invites/", days=7).text
    race_to_sign_up(cluster, [re.search(r"/join/[\w-]+/", page)[0]], "guest")


def test_one_of_the_saves_on_a_version_wins(cluster):
    agent = cluster.ada[0].agent(PLAIN)

    def save(n):
        return cluster.ada[n % 2].http.put(f"agents/{agent}", json={"source": f"{PLAIN}\n# {n}\n", "version": 1})

    answers = [answer.status_code for answer in at_once(save)]
    assert sorted(answers) == [200] + [409] * (RACERS - 1)
    assert cluster.ada[1].http.get(f"agents/{agent}").json()["source"].endswith(f"# {answers.index(200)}\n")


def test_tags_that_are_set_at_once_are_not_mixed(cluster):
    agent = cluster.ada[0].agent(PLAIN)
    at_once(lambda n: post(cluster.browsers[n % 2], f"/agents/{agent}/tags/", tags=f"all, own{n}"))
    assert cluster.query("select count(*) from agents_tag where agent_id = ?", agent) == [(2,)]


def test_schedules_that_are_made_at_once_stay_within_their_limit(cluster):
    body = {"agent": cluster.ada[0].agent(PLAIN), "name": "Report", "message": "Go", "webhook": True}
    for _ in range(MOST_SCHEDULES - 1):
        assert cluster.ada[0].http.post("schedules", json=body).status_code == 201
    answers = at_once(lambda n: cluster.ada[n % 2].http.post("schedules", json=body).status_code)
    assert answers.count(201) == 1


def test_wrong_passwords_count_together(cluster):
    clients = [browser(web) for web in cluster.webs]
    answers = [submit(clients[n % 2], "/sign-in/", username="nobody", password="guess").text for n in range(12)]
    assert ["Too many wrong passwords" in answer for answer in answers] == [False] * 10 + [True] * 2


def test_a_download_is_seen_from_both_and_ends_with_its_process(cluster, hub):
    first, second = cluster.browsers
    assert "<progress" in post(first, "/model/local/", source="acme/first").text
    with hub.accept()[0]:
        shown = post(second, "/model/local/", source="acme/second").text
        assert "<progress" in shown and "acme/first" in shown
        cluster.webs[0].restart()
        assert "stopped before this had finished" in second.get("/model/local/").text
    assert "acme/second" in post(second, "/model/local/", source="acme/second").text
    hub.close()
    assert until(lambda: "The download stopped" in first.get("/model/local/").text)
