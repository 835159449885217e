from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.agents.models import Version
from authoring.conversations.starting import start_building
from authoring.secrets import pasted, store
from authoring.secrets.models import PastedKey, Secret
from authoring.secrets.spotting import keys_in
from tests.support.agents import PLAIN

# Put together here, so that no scanner takes this file for a leak.
GITHUB = "ghp" + "_Zq83kTn0Vb62" * 3
PEM = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", "Zq83kTn0" * 8, "Vb62==", "-----END PRIVATE KEY-----"])
SHOP = PLAIN + "tools:\n  shop:\n    type: mcp\n    url: https://shop.example.com/mcp\n    headers:"


def stored(person):
    return {secret.name: store.opened(secret.encrypted) for secret in Secret.objects.filter(person=person)}


@pytest.mark.parametrize(
    ("text", "value", "name"),
    [
        ("Use @ for issues.", GITHUB, "GITHUB_TOKEN"),
        ("(@)", "sk-ant-" + "api03-Zq83kTn0Vb62", "ANTHROPIC_API_KEY"),
        ("@", "sk-" + "test-plum4471pear9902", "OPENAI_API_KEY"),
        ("Sign with\n@\nplease", PEM, "PRIVATE_KEY"),
        ("postgres://shop:@\0db.example.com/shop", "plumtree", "PASSWORD"),
        ("curl -H 'Authorization: Bearer @'", "plum-4471", "API_TOKEN"),
        ("send Bearer @.", "plum-4471", "API_TOKEN"),
        ("Authorization: Basic @", "YWRhOnBsdW0tNDQ3MQ==", "API_TOKEN"),
        ("My token is @.", "plum-4471", "API_TOKEN"),
        ("my key is @", "plum-4471", "API_KEY"),
        ("my Zendesk token is `@`, thanks", "plum-4471", "ZENDESK_TOKEN"),
        ("The password for the shop database is @", "Tr0ub4dor!3", "PASSWORD"),
        ("Here is my API key:\n@", "plum4471pear9902fig", "API_KEY"),
        ("Call it with the token @ each time", "plum4471pear9902fig", "API_TOKEN"),
        ("  api_key: @\n", "123e4567-e89b-42d3-a456-426614174abc", "API_KEY"),
        ("env: {SHOP_TOKEN: @}", "plum-4471", "SHOP_TOKEN"),
        ('{"clientSecret": "@"}', "correcthorsebattery", "CLIENT_SECRET"),
        ("X-Api-Key: @", "plum-4471", "API_KEY"),
        ("export MAPS_KEY=@", "plum-4471", "MAPS_KEY"),
        ("https://example.com/mcp?api_key=@&page=2", "plum-4471", "API_KEY"),
    ],
)
def test_a_key_is_found_and_named(text, value, name):
    text = text.replace("@", value).replace("\0", "@")
    assert [(text[key.start : key.end], key.name) for key in keys_in(text)] == [(value, name)]


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer ${SHOP_TOKEN_2}",
        "api_key: your-api-key-123\ntoken: <TOKEN_1>\nsecret: $SECRET_1\npassword: '{{ vault.db1 }}'",
        "ghp_" + "x" * 36,
        "token: SHOP_TOKEN_V2",
        "token = os.environ['TOKEN_1']\napi_key = settings.oauth2_key\npassword = args.password2",
        "token = base64_text\ntoken: CancellationToken",
        "max_tokens: 12345678\nnext_page_token: a1b2c3d4e5\nproject_key: SHOP-12345",
        "The key is ISSUE-12345, commit 3f6ab46c0de5f00d3f6ab46c0de5f00d3f6ab46c.",
        "id: 123e4567-e89b-42d3-a456-426614174abc",
        "The token is invalid. A password is required. Use Bearer authentication. Each token is 32-bytes-long.",
        "postgres://user:password@db:5432/shop, postgres://postgres:postgres@db, https://example.com:8443/@ada",
        'Look for "sk-" and -----BEGIN RSA PRIVATE KEY----- in task-management-for-2027',
        "private_key: /etc/ssl/shop2.pem\nsecret: https://vault.example.com/v1/shop",
        'META_KEY = "io.example/subscriptionId"',
    ],
)
def test_placeholders_ids_and_prose_are_let_through(text):
    assert keys_in(text) == []


def test_the_examples_and_the_manual_hold_no_key():
    root = Path(__file__).parents[2]
    paths = [*root.glob("examples/*.yaml"), *root.glob("docs/*.md"), root / "authoring/builder/agent.yaml"]
    assert [path.name for path in paths if keys_in(path.read_text())] == []


@pytest.mark.parametrize("piece", ["a", "token=", "token ", "sk-", "://a:", "eyJ", "Bearer ", PEM[:28], " "])
def test_repetitive_text_does_not_hang(piece):
    keys_in(piece * (300_000 // len(piece)))


def test_a_key_in_a_message_waits_to_be_stored_or_discarded(owner, owners, client_of):
    text = pasted.keep_out_of_message(owner.id, f"Use {GITHUB}. My token is plum-4471. Again: plum-4471")
    assert text == "Use ${GITHUB_TOKEN}. My token is ${API_TOKEN}. Again: ${API_TOKEN}"
    assert stored(owner) == {} and GITHUB not in str(PastedKey.objects.values())
    address = f"/conversations/{start_building(owner, None).id}/secrets/"
    offer = owners.get(address).text
    assert "${GITHUB_TOKEN}" in offer and GITHUB not in offer
    other = Person.objects.create(name="other")
    client_of(other).post(f"/conversations/{start_building(other, None).id}/secrets/", {"name": "GITHUB_TOKEN"})
    owners.post(address, {"name": "GITHUB_TOKEN"})
    owners.post(address, {"name": "API_TOKEN", "discard": ""})
    assert (stored(owner), stored(other), PastedKey.objects.count()) == ({"GITHUB_TOKEN": GITHUB}, {}, 0)


def test_a_key_that_has_waited_too_long_is_gone(owner, owners):
    pasted.keep_out_of_message(owner.id, GITHUB)
    PastedKey.objects.update(expires=timezone.now() - timedelta(seconds=1))
    address = f"/conversations/{start_building(owner, None).id}/secrets/"
    assert "no longer kept" in owners.post(address, {"name": "GITHUB_TOKEN"})["HX-Trigger"]
    assert (stored(owner), PastedKey.objects.count()) == ({}, 0)


def test_a_stored_value_goes_by_its_name_and_another_gets_a_new_one(owner):
    store.store(owner.id, "GITHUB_TOKEN", "pear-9902")
    store.store(owner.id, "WORK", GITHUB)
    text = pasted.keep_out_of_message(owner.id, f"{GITHUB} pear-9902 {GITHUB}2")
    assert text == "${WORK} ${GITHUB_TOKEN} ${GITHUB_TOKEN_2}"
    assert [key.name for key in pasted.waiting(owner.id)] == ["GITHUB_TOKEN_2"]


@pytest.mark.parametrize(
    ("body", "file", "line"),
    [
        ({"source": f"{PLAIN}# {GITHUB}\n"}, "agent.yaml", 3),
        ({"source": PLAIN, "files": {"tool.py": f"\nKEY = '{GITHUB}'"}}, "tool.py", 2),
    ],
)
def test_a_file_with_a_key_is_refused_by_its_line(owners, body, file, line):
    response = owners.post("/api/v1/agents", body, "application/json")
    [problem] = response.json()["problems"]
    assert (response.status_code, problem["file"], problem["line"]) == (422, file, line)
    assert GITHUB not in response.text and not Version.objects.exists()


@pytest.mark.parametrize("headers", ["\n      Authorization: Bearer @\n", " {Authorization: Bearer @, X-Who: ada}\n"])
def test_the_editor_moves_a_key_to_the_store(owner, owners, agent, headers):
    def post(address, source):
        return owners.post(address, {"source": source, "version": 1}, "application/json")

    typed, save = SHOP + headers.replace("@", GITHUB), f"/agents/{agent.id}/source/"
    refused = post(save, typed)
    assert (refused.status_code, refused.json()["source"]) == (422, typed)
    source = post(refused.json()["problems"][0]["store_at"], typed).json()["source"]
    assert yaml.safe_load(source)["tools"]["shop"]["headers"]["Authorization"] == "Bearer ${GITHUB_TOKEN}"
    assert post(save, source).status_code == 200
    assert stored(owner) == {"GITHUB_TOKEN": GITHUB} and GITHUB not in str(list(Version.objects.values()))


def test_a_private_key_is_stored_without_the_files_indentation(owner):
    source = pasted.move_to_store(owner.id, "KEY: |\n  " + PEM.replace("\n", "\n  ") + "\n")
    assert (source, stored(owner)) == ("KEY: |\n  ${PRIVATE_KEY}\n", {"PRIVATE_KEY": PEM})


def test_keys_that_cannot_all_be_kept_are_still_taken_out(owner):
    text = pasted.keep_out_of_message(owner.id, " ".join([GITHUB * 600, *(f"{GITHUB}{n}" for n in range(30))]))
    assert "ghp" not in text and 0 < len(pasted.waiting(owner.id)) <= pasted.MOST_KEYS


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n", " # ours\n"])
def test_a_key_is_found_however_its_line_ends(start, end):
    text = start + end.join(["SHOP_TOKEN=plumplumplumqq", "name: x", "password: correcthorsebat", ""])
    with pytest.raises(pasted.KeyInFile) as refusal:
        pasted.keep_out_of_file(text, {})
    assert [problem.line for problem in refusal.value.reading.problems] == [1, 3]
