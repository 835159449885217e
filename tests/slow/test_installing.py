"""Each way of installing gives a working app outside the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.agents import WORKER
from tests.support.browser import sign_up
from tests.support.script import calls, says, shell
from tests.support.server import Installation, of_kind

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_an_installed_greenroom_works(way, venv, tmp_path, model):
    target = f"git+file://{ROOT}" if way == "git" else ROOT
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
        (target,) = tmp_path.glob("*.whl")
    run(venv / "pip", "uninstall", "-qy", "greenroom")
    run(venv / "pip", "install", "-q", "-c", ROOT / "constraints.txt", target)
    with (
        Installation(tmp_path / "home", model.environment(), str(venv / "greenroom")) as server,
        httpx2.Client() as web,
    ):
        person = server.person("ada")
        model.will(calls("write_agent", yaml=WORKER), says("Made it."), shell("echo hi"))
        building = person.open(build=None)
        building.turn()
        assert of_kind("tool_result", person.open(agent=building.agent).turn())[0]["output"] == "hi\n"
        sign_up(web, person.link)
        page = web.get(f"{server.url}/agents/{building.agent}/").text
        assets = [*re.findall(r'(?:src|href)="(/static/[^"]+)"', page), "/static/django_ace/ace/ace.js"]
        assert "Made it." in page and {web.get(server.url + asset).status_code for asset in assets} == {200}
        assert server.errors.read_text() == ""
