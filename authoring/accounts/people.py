"""What an admin does to a person's account."""

from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from authoring.accounts.joining import drop_invites_beyond_rights
from authoring.accounts.models import EVERYONE, Person, SignInLink
from authoring.accounts.signals import person_removed
from authoring.accounts.tokens import new_link
from authoring.agents.ownership import hand_over
from authoring.audit.trail import record
from authoring.conversations.revoking import rights_changed
from authoring.refusals import Conflict, Refused


def present(name: str) -> Person:
    person = Person.objects.named(name)
    if person is None or not person.is_active:
        raise Refused(f'There is nobody called "{name}" here.')
    return person


def set_admin(actor: Person, person: Person, is_admin: bool) -> None:
    with transaction.atomic():
        if not is_admin:
            _keep_an_admin_besides(person)
        _lock_present(person)
        if person.is_admin == is_admin:
            return
        person.is_admin = is_admin
        person.save(update_fields=["is_admin"])
        drop_invites_beyond_rights(person)
        record(actor.id, "people", f"made {person.name} {'an admin' if is_admin else 'no longer an admin'}")
    rights_changed(person.id)


def reset(actor: Person, person: Person) -> str:
    """Whoever got into the account may have made a token or connected an identity, so those go too."""
    if person == actor:
        raise Refused("Change your own password on your Account page.")
    with transaction.atomic():
        _lock_present(person)
        _shut_out(person)
        SocialAccount.objects.filter(user=person).delete()
        link = new_link(person)
        record(actor.id, "people", f"reset the sign-in of {person.name}")
    rights_changed(person.id)
    return link


def remove(actor: Person, person: Person, heir: Person) -> int:
    """Returns how many agents changed hands. Their identity at the provider stays, so that it is known and refused."""
    if person == actor:
        raise Refused("You cannot remove yourself. Ask another admin.")
    if heir == person:
        raise Refused(f"Choose a colleague to take over {person.name}'s agents.")
    with transaction.atomic():
        _keep_an_admin_besides(person)
        _lock_present(person)
        _lock_present(heir)
        person.is_active = person.is_admin = False
        person.save(update_fields=["is_active", "is_admin"])
        _shut_out(person)
        person.memberships.exclude(team__name=EVERYONE).delete()
        agents = hand_over(person, heir)
        person_removed.send(Person, person=person)
        record(actor.id, "people", f"removed {person.name}, and handed their agents ({agents}) to {heir.name}")
    # Colleagues may be watching a conversation of theirs.
    rights_changed()
    return agents


@transaction.atomic
def restore(actor: Person, person: Person) -> str:
    if not Person.objects.filter(id=person.id, is_active=False).update(is_active=True):
        raise Conflict(f"{person.name} has not been removed.")
    # A request that was under way during the removal may have left a token or a password behind.
    _shut_out(person)
    record(actor.id, "people", f"brought {person.name} back")
    return new_link(person)


def _shut_out(person: Person) -> None:
    # Each session is signed with the password's hash, and an unusable password is random, so this ends them all.
    person.set_unusable_password()
    person.save(update_fields=["password"])
    person.tokens.all().delete()
    person.invites.all().delete()
    SignInLink.objects.filter(person=person).delete()


def _lock_present(person: Person) -> None:
    person.refresh_from_db(from_queryset=Person.objects.select_for_update(no_key=True))
    if not person.is_active:
        raise Conflict(f"{person.name} has been removed.")


def _keep_an_admin_besides(person: Person) -> None:
    # Locked, so that two admins cannot each step down because the other stays.
    admins = Person.objects.select_for_update(no_key=True).filter(is_admin=True, is_active=True).order_by("id")
    if list(admins) == [person]:
        raise Conflict(f"{person.name} is the last admin. Make someone else an admin first.")
