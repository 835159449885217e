from asgiref.sync import async_to_sync

from authoring.accounts.models import Team
from authoring.conversations import attaching
from authoring.conversations.models import Reader
from authoring.conversations.records import store_events
from runtime.attachments.taking import take
from runtime.events import Message, TurnEnded
from runtime.spec.reader import read_agent
from tests.authoring.routes.exchange import Upload
from tests.authoring.routes.table import CONVERSATION, EDITORS, PRIVATE, RUNNERS, SIGNED_IN, Route, only
from tests.support.agents import PLAIN

COMMANDS = tuple(f"authoring.conversations.commands.{action}" for action in ("send", "answer", "stop", "add_policy"))
API = f"api/v1/{CONVERSATION}"


def filled(world):
    """With a turn, a file, and a reader who is none of the table's people."""
    world.conversation.workspace.mkdir(parents=True)
    (world.conversation.workspace / "notes.txt").touch()
    store_events(world.conversation.id, [Message(seq=1, text="Hi"), TurnEnded(seq=2, status="done")])
    reader = Reader.objects.create(conversation=world.conversation, team=Team.objects.create(name="nobody"))
    spec = read_agent(PLAIN).runnable()
    sent = async_to_sync(take)(world.conversation.results, spec, "a.txt", b"Text")
    attaching.mark_sent(world.conversation, [sent])
    return {"attachment_id": sent.id, "name": "notes.txt", "approval_id": 1, "share_id": reader.id, "seq": 2}


def shared(world):
    Reader.objects.create(conversation=world.conversation, person=world.stranger)
    return filled(world)


def private_then_shared(request, reads=False, also=(), needs_server=COMMANDS, **body):
    """Once as it begins, and once with the stranger as its reader."""
    private = only("owner", *also) if also else PRIVATE
    as_reader = only("owner", "stranger") if reads else only("owner", *also, see=["stranger"])
    return [
        Route(request, private, prepare=filled, needs_server=needs_server, **body),
        Route(request, as_reader, prepare=shared, needs_server=needs_server, **body),
    ]


def attachment_routes(address):
    """A file can be removed only once, and each person tries it."""
    one, stand_in = f"{address.rstrip('/')}/<attachment_id>", ("authoring.conversations.attaching.remove",)
    upload = {"form": {"file": Upload()}}
    return [
        *private_then_shared(f"POST {address}", **upload),
        *private_then_shared(f"GET {one}", reads=True),
        *private_then_shared(f"DELETE {one}", needs_server=stand_in),
    ]


ROUTES = [
    Route("GET conversations/", SIGNED_IN),
    Route("GET inbox/", SIGNED_IN),
    Route("GET inbox/count/", SIGNED_IN),
    *private_then_shared(f"GET {CONVERSATION}/", reads=True),
    *private_then_shared(f"GET {CONVERSATION}/before/<seq>/", reads=True),
    *private_then_shared(f"GET {CONVERSATION}/passages/<seq>/", reads=True),
    *private_then_shared(f"GET {CONVERSATION}/files/"),
    *attachment_routes(f"{CONVERSATION}/attachments/"),
    *attachment_routes(f"{API}/attachments"),
    *private_then_shared(f"GET {CONVERSATION}/files/<name>"),
    *private_then_shared(f"POST {CONVERSATION}/limits/", form={"kind": "ask"}),
    *private_then_shared(f"POST {CONVERSATION}/rename/", form={"title": "Mine"}),
    *private_then_shared(f"POST {CONVERSATION}/delete/"),
    *private_then_shared(f"POST {CONVERSATION}/fork/", form={"seq": 1}),
    *private_then_shared(f"GET {CONVERSATION}/export/"),
    *private_then_shared(f"GET {CONVERSATION}/sharing/"),
    *private_then_shared(f"POST {CONVERSATION}/sharing/", form={"with": "user:runner"}),
    *private_then_shared(f"POST {CONVERSATION}/sharing/<share_id>/remove/"),
    *private_then_shared(f"POST {CONVERSATION}/approvals/<approval_id>/", form={"answer": "allow"}),
    Route("GET api/v1/inbox", SIGNED_IN),
    Route("GET api/v1/conversations", SIGNED_IN),
    Route("POST api/v1/conversations", RUNNERS, json=lambda world: {"agent": world.agent.id}),
    Route("POST api/v1/conversations", EDITORS, json=lambda world: {"build": world.agent.id}),
    *private_then_shared(f"PATCH {API}", json={"title": "Mine"}),
    *private_then_shared(f"DELETE {API}"),
    *private_then_shared(f"GET {API}/events", reads=True),
    *private_then_shared(f"POST {API}/messages", json={"text": "Hi"}),
    *private_then_shared(f"POST {API}/cancel", also=["admin"]),
    *private_then_shared(f"POST {API}/policies", json={"handler": "ask_on_os_tools"}),
    *private_then_shared(f"POST {API}/approvals/<approval_id>", json={"allow": True}),
    *private_then_shared(f"POST {API}/fork", json={"seq": 1}),
    *private_then_shared(f"GET {API}/export"),
    *private_then_shared(f"GET {API}/shares"),
    *private_then_shared(f"POST {API}/shares", json={"user": "runner"}),
    *private_then_shared(f"DELETE {API}/shares/<share_id>"),
]
