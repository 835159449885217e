import json
import logging

import pytest
from pydantic import TypeAdapter

from authoring.observing.logs import JsonLines, PlainText

TOKEN = "gr_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6uX9bD2f"
LINK = "Zk3v9Qw1Lx7Tb5Nc2Hs8Jd4Mf6Rg0PaY"


def written(formatter, message, error=None):
    return formatter.format(logging.LogRecord("any", logging.ERROR, "", 0, message, (), error and (None, error, None)))


@pytest.mark.parametrize("formatter", [JsonLines(), PlainText()])
@pytest.mark.parametrize(
    ("said", "private"),
    [
        (f"refused {TOKEN}", TOKEN),
        (f"refused uri=/welcome/{LINK}/ ", LINK),
        (f"refused /join/{LINK}/", LINK),
        (f"refused /files/{LINK}/", LINK),
        ("refused /conversations/?q=divorce", "divorce"),
        ("refused postgres://greenroom:Tr0ub4dor-33x@db/greenroom", "Tr0ub4dor"),
    ],
)
def test_what_is_private_leaves_messages_and_errors(formatter, said, private):
    text = written(formatter, said, ValueError(said))
    assert private not in text and text.count("refused") == 2


def test_an_error_is_one_line_with_its_cause_and_without_the_data():
    with pytest.raises(RuntimeError) as raised:
        try:
            TypeAdapter(int).validate_python("my diagnosis")
        except ValueError as error:
            raise RuntimeError("could not store") from error
    line = written(JsonLines(), "two\nlines", raised.value)
    trace = json.loads(line)["traceback"]
    assert "\n" not in line and "input_value" not in line
    assert "ValidationError: 1 validation error" in trace and trace.endswith("RuntimeError: could not store")


def test_a_failed_request_is_logged_by_its_route(client, db, caplog):
    client.post(f"/welcome/{LINK}/?next=secret")
    entry = json.loads(JsonLines().format(caplog.records[-1]))
    assert (entry["method"], entry["route"]) == ("POST", "/welcome/<token>/") and entry["status"] >= 400
    assert LINK not in str(entry) and "secret" not in str(entry)


@pytest.mark.parametrize("path", ["/nowhere/divorce.pdf", "/nowhere/divorce-é.pdf", "/welcome/divorce-é/"])
def test_a_path_stays_out_of_the_log_in_any_alphabet(client, db, caplog, path):
    client.post(path)
    assert "divorce" not in JsonLines().format(caplog.records[-1])
