"""Which person an identity at the OpenID Connect provider is. Only its issuer and subject decide, never a name."""

from dataclasses import dataclass
from itertools import count

from allauth.socialaccount.models import SocialAccount
from django.db import IntegrityError, transaction

from authoring.accounts import joining
from authoring.accounts.models import Person, SignOn
from authoring.accounts.names import person_name_like
from authoring.accounts.tokens import open_invites
from authoring.audit.trail import record
from authoring.refusals import Conflict, Refused


@dataclass(frozen=True)
class Identity:
    provider: SignOn
    subject: str
    username: str
    verified_email: str

    @property
    def name(self) -> str:
        return person_name_like((self.username or self.verified_email).partition("@")[0])


@transaction.atomic
def person_for(identity: Identity, invite_id: int | None) -> Person:
    known = SocialAccount.objects.filter(provider=identity.provider.key, uid=identity.subject).first()
    if known:
        person: Person = known.user
        if not person.is_active:
            raise Refused(f"The account {person.name} has been removed.")
        return person
    person = _invited(identity, invite_id) if invite_id else _from_allowed_domain(identity)
    connect(person, identity)
    return person


def is_connected(person: Person, provider: SignOn) -> bool:
    return bool(SocialAccount.objects.filter(provider=provider.key, user=person).exists())


@transaction.atomic
def connect(person: Person, identity: Identity) -> None:
    provider = identity.provider
    if is_connected(person, provider):
        raise Conflict(f"Your account is already connected to {provider.label}.")
    try:
        SocialAccount.objects.create(provider=provider.key, uid=identity.subject, user=person)
    except IntegrityError:
        raise Conflict(f"That identity at {provider.label} belongs to another account here.") from None
    record(person.id, "people", f"connected their account to {provider.label}")


@transaction.atomic
def disconnect(person: Person) -> None:
    if not person.has_usable_password():
        raise Conflict("Set a password first, or you would have no way to sign in.")
    if SocialAccount.objects.filter(user=person).delete()[0]:
        record(person.id, "people", "disconnected their account from single sign-on")


def _invited(identity: Identity, invite_id: int) -> Person:
    if (invite := open_invites().filter(id=invite_id).first()) is None:
        raise joining.UsedUp
    names = (f"{identity.name}{number if number > 1 else ''}" for number in count(1))
    person = _newcomer(next(name for name in names if Person.objects.named(name) is None))
    joining.accept(invite, person)
    return person


def _from_allowed_domain(identity: Identity) -> Person:
    _, at, domain = identity.verified_email.rpartition("@")
    advice = f"If you have an account, sign in with its password and connect {identity.provider.label} under Settings."
    if not (at and domain.isascii() and domain.lower() in identity.provider.domains.split()):
        raise Refused(f"No account here is connected to that identity. {advice} Otherwise, ask for an invite.")
    # This may be a removed person who never connected their identity.
    names = (identity.name, identity.username, identity.verified_email, identity.verified_email.partition("@")[0])
    if any(Person.objects.named(name) for name in names):
        raise Conflict(f"An account with your name exists already. {advice} Otherwise, ask for an invite.")
    person = _newcomer(identity.name)
    joining.add(person)
    record(person.id, "people", f"joined with a verified email address at {domain.lower()}")
    return person


def _newcomer(name: str) -> Person:
    person = Person(name=name)
    person.set_unusable_password()
    return person
