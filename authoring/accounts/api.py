from typing import Any

from ninja import Field, Router, Schema, Status

from authoring.accounts import people, teams
from authoring.accounts.access import check_admin, find_team, find_team_to_run
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, Team

router = Router()


class Named(Schema):
    name: str = Field(max_length=200)


class Member(Schema):
    admin: bool = False


class Requirement(Schema):
    requires_pass: bool


class Removal(Schema):
    heir: str = Field(max_length=200)


@router.get("people")
def list_people(request: SignedIn) -> list[dict[str, Any]]:
    check_admin(request.user)
    everybody = Person.objects.order_by("name")
    return [{"name": each.name, "admin": each.is_admin, "removed": not each.is_active} for each in everybody]


@router.post("people/{name}/remove")
def remove_person(request: SignedIn, name: str, body: Removal) -> dict[str, int]:
    check_admin(request.user)
    return {"agents": people.remove(request.user, people.present(name), people.present(body.heir))}


@router.get("teams")
def list_teams(request: SignedIn) -> list[Any]:
    return list(teams.with_sizes(request.user).values("id", "name", "size"))  # type: ignore[misc]


@router.post("teams", response={201: dict[str, Any]})
def create_team(request: SignedIn, body: Named) -> Status[dict[str, Any]]:
    check_admin(request.user)
    return Status(201, _described(teams.create(request.user, body.name)))


@router.get("teams/{int:team_id}")
def show_team(request: SignedIn, team_id: int) -> dict[str, Any]:
    return _described(find_team(request.user, team_id))


@router.patch("teams/{int:team_id}")
def rename_team(request: SignedIn, team_id: int, body: Named) -> dict[str, Any]:
    check_admin(request.user)
    team = find_team(request.user, team_id)
    teams.rename(request.user, team, body.name)
    return _described(team)


@router.delete("teams/{int:team_id}", response={204: None})
def delete_team(request: SignedIn, team_id: int) -> None:
    check_admin(request.user)
    teams.delete(request.user, find_team(request.user, team_id))


@router.put("teams/{int:team_id}/evals")
def require_pass(request: SignedIn, team_id: int, body: Requirement) -> dict[str, Any]:
    team = find_team_to_run(request.user, team_id)
    teams.require_pass(request.user, team, body.requires_pass)
    return _described(team)


@router.put("teams/{int:team_id}/members/{name}")
def set_member(request: SignedIn, team_id: int, name: str, body: Member) -> dict[str, Any]:
    team = find_team_to_run(request.user, team_id)
    teams.set_member(request.user, team, people.present(name), body.admin)
    return _described(team)


@router.delete("teams/{int:team_id}/members/{name}", response={204: None})
def remove_member(request: SignedIn, team_id: int, name: str) -> None:
    teams.remove_member(request.user, find_team_to_run(request.user, team_id), people.present(name))


def _described(team: Team) -> dict[str, Any]:
    members = [{"name": each.person.name, "admin": each.is_admin} for each in teams.members(team)]
    return {"id": team.id, "name": team.name, "members": members, "requires_pass": team.requires_pass}
