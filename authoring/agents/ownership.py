from authoring.accounts.models import Person
from authoring.agents.models import Agent, Share


def hand_over(leaver: Person, heir: Person) -> int:
    """Give all of one person's agents to another, and say how many. The leaver knows their links, so those end."""
    Share.objects.filter(agent__owner=leaver, person=heir).delete()
    return Agent.objects.filter(owner=leaver, deleted=False).update(owner=heir, link="")
