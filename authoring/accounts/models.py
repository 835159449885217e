import hashlib
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import ValidationError
from django.db import connection, models, transaction
from django.db.models.functions import Lower

from authoring.accounts.names import LONGEST, called, check_person_name, normal

EVERYONE = "everyone"
"""The team that every person is in."""


class People(BaseUserManager["Person"]):
    def get_by_natural_key(self, username: str | None) -> "Person":
        # Two names can match, because databases and their operators disagree on letters such as the dotless i.
        if (person := self.named(username or "")) is None:
            raise Person.DoesNotExist
        return person

    def named(self, name: str) -> "Person | None":
        """Removed people too."""
        return self.filter(called(name)).first()

    def lock(self, person_id: int) -> None:
        """Until the transaction ends, others that ask for this person wait. SQLite has one writer anyway."""
        if connection.features.has_select_for_update:
            # A full lock would also hold up every row that refers to them, and could deadlock with its writer.
            self.select_for_update(no_key=True).values_list("id").get(id=person_id)


class Person(AbstractBaseUser):
    name = models.CharField(max_length=LONGEST, unique=True, validators=[check_person_name])
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)

    objects = People()
    USERNAME_FIELD = "name"

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("name"), name="one_name", violation_error_message="That name is taken.")
        ]

    def clean_fields(self, exclude: Any = None) -> None:
        # A name from single sign-on need not pass the check, which must not keep its owner from choosing a password.
        if self._state.adding:
            self.name = normal(self.name)
            super().clean_fields(exclude)

    def clean(self) -> None:
        if self._state.adding and Person.objects.named(self.name):
            raise ValidationError({"name": "That name is taken."})

    def save(self, *args: Any, **kwargs: Any) -> None:
        joins = self._state.adding
        with transaction.atomic():
            super().save(*args, **kwargs)
            if joins:
                Membership.objects.create(team=Team.objects.get_or_create(name=EVERYONE)[0], person=self)


class Team(models.Model):
    name = models.CharField(max_length=LONGEST)
    requires_pass = models.BooleanField(default=False)
    """Its members' agents, and those shared with it, publish only a version whose evals pass."""

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("name"), name="one_team_name", violation_error_message="That name is taken.")
        ]

    @property
    def is_everyone(self) -> bool:
        return self.name == EVERYONE


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(Person, models.CASCADE, related_name="memberships")
    is_admin = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "team"], name="one_membership")]


class SignInLink(models.Model):
    """Works once. Without a person, it makes the first admin."""

    digest = models.CharField(max_length=64, unique=True)
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    expires = models.DateTimeField()


class ApiToken(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)


class Invite(models.Model):
    """Works once, and makes a new person."""

    digest = models.CharField(max_length=64, unique=True)
    inviter = models.ForeignKey(Person, models.CASCADE, related_name="invites")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="invites")
    agent_id = models.UUIDField(null=True)
    """An agent that the newcomer may run. It is no foreign key, since the agents' tables are made after these."""
    note = models.CharField(max_length=100, blank=True)
    expires = models.DateTimeField()


class SignOn(models.Model):
    """The installation's OpenID Connect provider. There is at most one row."""

    label = models.CharField(max_length=40)
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=190)
    encrypted_secret = models.TextField()
    domains = models.CharField(max_length=1000, blank=True)
    """Whoever has a verified email address at one of these needs no invite."""

    @property
    def key(self) -> str:
        """An identity is kept under this, because the same subject at another issuer is somebody else."""
        return hashlib.sha256(self.issuer.encode()).hexdigest()


class Cached(models.Model):
    """The table of Django's database cache, where allauth counts failed sign-ins. As a model, it gets a migration."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
