import uuid
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Func

from authoring.accounts.models import Person, Team
from authoring.storage.postgres import JsonText

UNNAMED = "New agent"


class Role(models.IntegerChoices):
    """Each includes those before it."""

    RUN = 1, "run"
    VIEW = 2, "view"
    EDIT = 3, "edit"
    OWN = 4, "own"


class Summary(NamedTuple):
    """An agent in a long list. The name and the version are those of its `current`, or 0 while it has none."""

    id: uuid.UUID
    owner: str
    role: int
    published: int | None
    name: str
    version: int
    version_id: int


class _RoleOf(Func):
    """Null for someone who has none. Nearly every request asks, and the ORM takes longer to write it than it runs."""

    output_field = models.IntegerField()

    def __init__(self, person: Person) -> None:
        super().__init__("id", "owner", "published")
        self.person_id = person.id

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> tuple[str, Any]:
        agent, owner, published = (compiler.compile(column)[0] for column in self.get_source_expressions())
        sql = f"""CASE WHEN {owner} = %s THEN {Role.OWN:d} ELSE (
            SELECT MAX(s.role) FROM agents_share s
            WHERE s.agent_id = {agent} AND ({published} IS NOT NULL OR s.role >= {Role.EDIT:d})
            AND (s.person_id = %s OR s.team_id IN (SELECT m.team_id FROM accounts_membership m WHERE m.person_id = %s))
        ) END"""
        return sql, (self.person_id,) * 3


class Agents(models.QuerySet["Agent"]):
    def visible_to(self, person: Person) -> "Agents":
        """Each with this person's `role`. Until it is published, an agent is for its editors alone."""
        return self.annotate(role=_RoleOf(person)).filter(role__gte=Role.RUN, deleted=False)

    def summaries(self) -> list[Summary]:
        """After `visible_to`. Thousands of models would take five times as long to make."""
        columns = (f"{version}__{column}" for version in ("draft", "published") for column in ("name", "number", "id"))
        found = []
        for id, owner, role, *both in self.values_list("id", "owner__name", "role", *columns):
            draft, published = both[:3], both[3:]
            name, number, version_id = draft if role >= Role.EDIT else published
            found.append(Summary(id, owner, role, published[1], name or UNNAMED, number or 0, version_id or 0))
        return found

    def without_texts(self) -> "Agents":
        texts = (f"{version}__{text}" for version in ("draft", "published") for text in ("source", "files"))
        return self.select_related("owner", "draft", "published").defer(*texts)


class Agent(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(Person, models.PROTECT)
    draft = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")
    """The newest version. There is none until the first write."""
    published = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")
    link = models.CharField(max_length=64, default="", db_index=True)
    """Whoever has it can download the published file."""
    deleted = models.BooleanField(default=False)
    """It stays, unseen, for as long as colleagues keep conversations with it."""
    updated = models.DateTimeField(auto_now=True, db_index=True)

    objects = Agents.as_manager()
    role: int = Role.OWN
    """Of the person for whom `visible_to` found it."""

    @property
    def version(self) -> int:
        return self.draft.number if self.draft else 0

    @property
    def name(self) -> str:
        return self.current.name if self.current else UNNAMED

    @property
    def can_view(self) -> bool:
        return self.role >= Role.VIEW

    @property
    def can_edit(self) -> bool:
        return self.role >= Role.EDIT

    @property
    def current(self) -> "Version | None":
        """Editors talk to the draft, and everyone else to what is published."""
        return self.draft if self.can_edit else self.published

    def versions_to_view(self) -> "models.QuerySet[Version]":
        published = Release.objects.filter(version__agent=self).values("version")
        return self.versions.all() if self.can_edit else self.versions.filter(id__in=published)


class Version(models.Model):
    """The author's own text, which never changes once it is stored."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.TextField()
    about = models.TextField()
    keywords = models.TextField()
    """The name and description without case, which SQLite ignores only in ASCII."""
    filename = models.TextField(default="agent.yaml")
    source = models.TextField()
    files: "models.JSONField[Any, dict[str, str]]" = JsonText(default=dict)
    author = models.ForeignKey(Person, models.PROTECT)
    note = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="one_version_a_number")]


class Release(models.Model):
    """A version was published. To roll back is to publish an earlier one again."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="releases")
    publisher = models.ForeignKey(Person, models.PROTECT)
    note = models.TextField()
    created = models.DateTimeField(auto_now_add=True)


class Consent(models.Model):
    """The powers of the last version whose card this person accepted, or wrote."""

    agent = models.ForeignKey(Agent, models.CASCADE)
    person = models.ForeignKey(Person, models.CASCADE)
    powers: "models.JSONField[Any, list[dict[str, Any]]]" = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "person"], name="one_consent")]


class Tag(models.Model):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=30)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["name", "agent"], name="one_tag")]


class Share(models.Model):
    """With a person, or else with a team."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="shares")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="shares")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="shares")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "person"], name="one_share_a_person"),
            models.UniqueConstraint(fields=["agent", "team"], name="one_share_a_team"),
        ]

    @property
    def whom(self) -> str:
        return self.person.name if self.person else f"the team {self.team and self.team.name}"
