"""A sub-agent in a file of its own finds what stands beside that file."""

import json

from runtime.formats.disk import read_path
from tests.support.mcp_agents import MOCK, mock
from tests.support.own_files import write_files
from tests.support.script import calls, says

SKILL = "---\ndescription: Use it.\n---\n"
CHILD = {
    "prompt": "Help.",
    "tools": {"who": {"callable": "shop.who"}, "shared": "inherit", "m": mock()},
    "policies": {"own": {"handler": "guards.judge", "on": ["tool_call:m__count"]}},
}
TOP = {
    "name": "a",
    "prompt": "Delegate.",
    "tools": {
        "who": {"callable": "shop.who"},
        "shared": {"callable": "common.shared"},
        "child": {"type": "agent", "config": "team/child.yaml"},
    },
}
FILES = {
    "agent.yaml": json.dumps(TOP),
    "shop.py": "def who(): return 'top'",
    "common.py": "def shared(): return 'common'",
    "skills/greet/SKILL.md": f"{SKILL}Say hello.",
    "team/child.yaml": json.dumps(CHILD),
    "team/shop.py": "from names import NAME\ndef who(): return NAME",
    "team/names.py": "NAME = 'child'",
    "team/guards.py": "def judge(event): return {'result': 'DENY', 'reason': 'No counting.'}",
    "team/mock.py": MOCK,
    "team/skills/part/SKILL.md": f"{SKILL}Say goodbye.",
}


async def test_its_own_folder_comes_first_and_the_top_agents_second(play, model, tmp_path):
    (reading,) = read_path(write_files(tmp_path / "agent", FILES))
    assert reading.problems == ()
    work = calls("who") + calls("shared") + calls("m__echo") + calls("m__count")
    work += calls("load_skill", name="part") + calls("load_skill", name="greet")
    steps = calls("who"), calls("sys_session_send", agent="child", title="a", args="Go"), work, says("Done.")
    talk = await play(json.dumps(TOP | {"files": reading.spec.files}), *steps)
    top = talk.results[0].output
    *_, asked, answered = (message["content"] for message in model.requests[-2]["messages"])
    results = {result["tool_use_id"]: result["content"] for result in answered}
    *own, denied, part, greet = (results[call["id"]] for call in asked)
    assert (top, own, part, greet) == ("top", ["child", "common", "mock echo {}"], "Say goodbye.", "Say hello.")
    assert "No counting." in denied
