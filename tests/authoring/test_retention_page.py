from authoring.accounts.models import Person
from authoring.installation.server_settings import server_settings
from tests.support.people import audited


def test_times_are_checked_stored_and_audited(client_of):
    admin = client_of(Person.objects.create(name="root", is_admin=True))
    assert set(server_settings().retention.model_dump().values()) == {None}
    refused = admin.post("/retention/save/", {"conversations": "0", "workspaces": "7"}, headers={"HX-Request": "true"})
    assert "Conversations: Ensure this value" in refused.text and server_settings().retention.workspaces is None
    admin.post("/retention/save/", {"conversations": "", "workspaces": "7"})
    assert (server_settings().retention.conversations, server_settings().retention.workspaces) == (None, 7)
    assert 'value="7"' in admin.get("/retention/").text and "chose to keep workspaces for 7 days" in str(audited())
