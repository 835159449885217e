"""Documents in the web app: who may have which, and what each change leaves behind."""

import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.agents.deleting import delete_agent
from authoring.agents.models import Agent, Role, Share
from authoring.conversations.feed import Feed, Renderer, whole
from authoring.conversations.models import Conversation
from authoring.documents.holding import store
from authoring.exchange.exporting import Export
from authoring.refusals import Refused
from runtime.events import Nested, Text, ToolCall, ToolResult, TurnEnded
from runtime.knowledge.citations import Passage
from runtime.knowledge.pointer import Pointer
from runtime.spec.reader import Package
from runtime.transcript import Transcript
from tests.support.agents import PLAIN

KETTLES = b"Kettles may be returned within 17 days."
POINTER = str(Pointer.to(KETTLES))
KNOWING = PLAIN + "knowledge: [documents/]\n"


def drop(client, agent, name="returns.txt", data=KETTLES, replaces=""):
    address = f"/agents/{agent.id}/documents/" if agent else "/documents/"
    response = client.post(f"{address}add/?replaces={replaces}", {"file": SimpleUploadedFile(name, data)})
    if agent:
        agent.refresh_from_db()
    return response.text


def test_each_change_is_a_version_with_a_readable_line(owners, owner):
    agent = drafts.create(owner, f"# Ours.\n{PLAIN}allowed_tools: []\n", "agent.yaml", {})
    assert "Ready" in drop(owners, agent)
    assert agent.draft.source.startswith("# Ours.\n")
    assert drafts.read_version(agent, agent.draft).spec.allows("search_knowledge")
    drop(owners, agent, data=b"Nine days.")
    assert "was not added" in drop(owners, agent, "empty.txt", b"", replaces="documents/returns.txt")
    assert not store().has(Pointer.to(b""))
    drop(owners, agent, "terms.txt", replaces="documents/returns.txt")
    assert agent.draft.files == {"documents/terms.txt": POINTER}
    owners.post(f"/agents/{agent.id}/documents/remove/", {"path": "documents/terms.txt"})
    assert [version.note for version in agent.versions.order_by("number")][1:] == [
        "Added returns.txt",
        "Replaced returns.txt",
        "Replaced returns.txt with terms.txt",
        "Removed terms.txt",
    ]
    change = owners.get(f"/agents/{agent.id}/versions/5/").text
    assert "A document of 39" in change and "sha256" not in change
    owners.post(f"/agents/{agent.id}/versions/2/restore/")
    assert owners.get(f"/api/v1/agents/{agent.id}/documents/documents/returns.txt").content == KETTLES


def test_a_document_that_the_file_names_or_holds_can_be_replaced_and_removed(owners, owner):
    agent = drafts.create(owner, PLAIN + "knowledge: [faq.txt]\nfiles: {faq.txt: Old.}\n", "agent.yaml", {})
    drop(owners, agent, "faq.txt", replaces="faq.txt")
    assert drafts.read_version(agent, agent.draft).spec.files == {"faq.txt": POINTER}
    assert owners.delete(f"/api/v1/agents/{agent.id}/documents/faq.txt").status_code == 204
    assert owners.get(f"/api/v1/agents/{agent.id}/documents").json() == {"documents": []}


@pytest.mark.parametrize(
    ("filename", "source"),
    [("agent.yaml", PLAIN + "tools: []\n"), ("a.md", "---\nname: a\ndescription: b\ntools: Read\n---\nBe brief.\n")],
)
def test_an_agent_with_few_tools_may_search_what_it_is_given(owners, owner, filename, source):
    agent = drafts.create(owner, source, filename, {})
    before = drafts.read_version(agent, agent.draft).spec
    assert "Ready" in drop(owners, agent)
    spec = drafts.read_version(agent, agent.draft).spec
    assert spec.knowledge and spec.allows("search_knowledge") and not spec.allows("sys_os_shell")
    assert spec.os_tool_names == before.os_tool_names


def test_an_imported_document_is_read_when_its_list_is_shown(owners):
    files = [SimpleUploadedFile("agent.yaml", KNOWING.encode()), SimpleUploadedFile("a.txt", b"Came by import.")]
    made = owners.post("/api/v1/agents/import", {"files": files, "paths": ["agent.yaml", "documents/a.txt"]})
    address = f"/agents/{made.json()['agents'][0]['id']}/documents/"
    assert f'hx-get="{address}?read"' in owners.get(address).text
    assert "Ready" in owners.get(f"{address}?read").text and "?read" not in owners.get(address).text


def test_documents_from_home_wait_for_the_first_version(owners, owner, client_of):
    drop(owners, None)
    assert "returns.txt" not in client_of(Person.objects.create(name="other")).get("/documents/").text
    owners.post("/agents/", {"by_hand": "1"})
    agent = Agent.objects.get()
    assert "returns.txt" not in owners.get("/documents/").text
    assert "17 days" in owners.get(f"/agents/{agent.id}/documents/preview/", {"path": "documents/returns.txt"}).text
    drafts.save(agent, owner, PLAIN, 0, "First")
    assert drafts.read_version(agent, agent.draft).spec.knowledge == ["documents/"]
    assert agent.draft.files == {"documents/returns.txt": POINTER} and not agent.waiting.exists()


def test_names_and_text_stay_text(owners, agent):
    name, path = "<i>a&b.txt", {"path": "documents/<i>a&b.txt"}
    pages = [drop(owners, agent, name, b"<i>Kettles</i>"), owners.get(f"/agents/{agent.id}/documents/").text]
    pages.append(owners.get(f"/agents/{agent.id}/documents/preview/", path).text)
    assert all("&lt;i&gt;" in page and "<i>" not in page for page in pages)
    download = owners.get(f"/agents/{agent.id}/documents/download/", path)
    assert download["Content-Type"] == "application/octet-stream" and "attachment" in download["Content-Disposition"]


@pytest.fixture
def stranger(owners, agent, client_of):
    drop(owners, agent)
    return client_of(Person.objects.create(name="stranger"))


def test_a_pointer_is_no_right_to_read(stranger, owners):
    def create(**body):
        return stranger.post("/api/v1/agents", {"source": KNOWING} | body, "application/json")

    def send(client):
        return client.post("/api/v1/documents", {"file": SimpleUploadedFile("a.txt", KETTLES)}).json()["receipt"]

    def imported(name):
        files = [SimpleUploadedFile("agent.yaml", KNOWING.encode()), SimpleUploadedFile("a.txt", POINTER.encode())]
        return stranger.post("/api/v1/agents/import", {"files": files, "paths": ["agent.yaml", name]})

    files, own = {"documents/a.txt": POINTER}, create().json()["id"]
    refusals = [
        create(files=files),
        create(files={"unnamed.txt": POINTER}),
        create(files=files, receipts=[send(owners)]),
        create(source=f"{KNOWING}files:\n  documents/a.txt: |\n    {POINTER}"),
        stranger.put(f"/api/v1/agents/{own}", {"source": KNOWING, "version": 1, "files": files}, "application/json"),
    ]
    assert [response.status_code for response in refusals] == [422] * 5
    upload = {"version": 1, "folder": "documents", "file": SimpleUploadedFile("a.txt", POINTER.encode())}
    assert "Nothing was changed" in stranger.post(f"/agents/{own}/files/change/", upload)["HX-Trigger"]
    assert POINTER not in imported("unnamed.txt").json()["agents"][0]["files"].values()
    imported("documents/a.txt")
    create(files={"documents/a.txt": "\ufeff" + POINTER.replace("\n", "\r\n")})
    for each in Agent.objects.filter(owner__name="stranger"):
        assert POINTER not in drafts.read_version(each, each.draft).spec.files.values()
    assert create(files=files, receipts=[send(stranger)]).status_code == 201


def test_an_export_does_not_follow_a_pointer_that_a_conversion_made(stranger):
    own = drafts.create(Person.objects.get(name="stranger"), PLAIN, "agent.yaml", {})
    with pytest.raises(Refused, match="does not have"):
        Export(own, "own", Package(source=PLAIN, files={"AGENTS.md": POINTER}), zipped=True).response()


def test_a_viewer_gets_what_is_published_and_a_copy_outlives_the_original(owners, owner, agent, client_of):
    drop(owners, agent)
    sharing.publish(agent, owner, 2, "")
    drop(owners, agent, data=b"Not yet announced.")
    viewer = Person.objects.create(name="viewer")
    Share.objects.create(agent=agent, person=viewer, role=Role.VIEW)
    Agent.objects.filter(id=agent.id).update(link="abc")
    client, address = client_of(viewer), f"/api/v1/agents/{agent.id}/documents/documents/returns.txt"
    assert (client.get(address).content, client.get(address, {"version": 3}).status_code) == (KETTLES, 404)
    assert zipfile.ZipFile(io.BytesIO(client.get("/files/abc/").content)).read("documents/returns.txt") == KETTLES

    client.post(f"/library/{agent.id}/copy/")
    delete_agent(agent)
    copy = Agent.objects.get(owner=viewer)
    assert client.get(f"/api/v1/agents/{copy.id}/documents/documents/returns.txt").content == KETTLES
    assert not store().has(Pointer.to(b"Not yet announced."))


def test_a_deleted_agent_leaves_no_inline_document_in_the_store(owner):
    agent = drafts.create(owner, KNOWING + "files: {documents/a.md: Inline terms.}\n", "agent.yaml", {})
    searched_once = store().put(b"Inline terms.")
    delete_agent(agent)
    assert not store().has(searched_once)


def test_a_preview_says_a_heading_once_and_draws_no_rule(owners, agent):
    drop(owners, agent, "a.md", b"# Prices\n\n| Pan | 5 |\n| --- | --- |\n| Mug | 2 |")
    shown = owners.get(f"/agents/{agent.id}/documents/preview/", {"path": "documents/a.md"}).text
    assert "<b>Prices</b><p>| Pan | 5 |\n| Mug | 2 |</p>" in shown


def searched(*texts):
    passages = [Passage(id=f"doc:{text}", file=f"documents/<{text}>.pdf", place="page 2", text=text) for text in texts]
    output = "\n".join(passage.model_dump_json() for passage in passages)
    return [ToolCall(id="s", name="search_knowledge", arguments={"query": "q"}), ToolResult(id="s", output=output)]


def numbered(*events):
    for seq, event in enumerate(events, 1):
        event.seq = getattr(event, "event", event).seq = seq
    return list(events)


def citations(html):
    return re.findall(r'class="citation" href="#[^"]+" title="([^"]+)"[^>]*>(\d+)<', html)


@pytest.mark.parametrize("reader", [False, True])
def test_citations_are_numbered_alike_while_streaming_after_a_reconnection_and_after_a_reload(reader):
    said = "One [doc:bb].\n\nTwo [doc:aa, doc:bb].\n\nCode `[doc:aa]`.\n\nInvented [doc:cc].\n\nLast [doc:aa].\n"
    events = numbered(*searched("aa", "bb"), *(Text(text=letter) for letter in said), TurnEnded(status="done"))
    conversation = Conversation()
    feed = Feed(conversation, Transcript(), reader, earlier=events[:2])
    patches = [patch for event in events[2:] for patch in feed.patches([event])]
    reloaded = whole(events, Renderer(conversation, Transcript(), reader, talks=False, with_passages=True))
    streamed = "".join(patch.get("before", "") for patch in patches) + [p["end"] for p in patches if "end" in p][-1]
    wanted = [("bb", "1"), ("aa", "2"), ("bb", "1"), ("aa", "2")]
    for html in (streamed, patches[-1]["put"], reloaded):
        assert [(re.search("aa|bb", title)[0], number) for title, number in citations(html)] == wanted
        assert "<code>[doc:aa]</code>" in html and html.count("source not found") == 1
    assert all(f'id="{anchor}"' in reloaded for anchor in re.findall(r'href="#([^"]+)"', streamed))
    assert "2 passages" in reloaded and "<b>&lt;aa&gt;.pdf, page 2</b>" in reloaded
    assert not any("One [d" in patch.get("end", "") for patch in patches)


def test_only_an_earlier_search_makes_a_source():
    def cited(*events):
        return len(citations(whole(numbered(*events), Renderer(Conversation(), Transcript(), False, talks=False))))

    (call, result), reply = searched("aa"), Text(text="So [doc:aa]")
    assert cited(call, result, reply) == 1
    assert cited(*(Nested(session="sub", call="c", event=event) for event in (call, result)), reply) == 1
    assert cited(reply, call, result) == 0
    assert cited(call.model_copy(update={"name": "web_fetch"}), result, reply) == 0
