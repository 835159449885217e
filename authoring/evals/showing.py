"""What the Evals tab shows of results."""

from typing import Any

from django.db.models import Count, F, Max, Q
from django.utils.safestring import SafeString

from authoring.agents.drafts import spec_of
from authoring.agents.models import Agent
from authoring.conversations.feed import Renderer, whole
from authoring.conversations.models import Conversation
from authoring.evals.models import RUNNING, Outcome, Run
from authoring.evals.records import open_runs
from authoring.evals.state import state_with
from authoring.evals.transcripts import unpacked
from runtime.log import Log


def stamps_of(agent: Agent) -> tuple[str, str]:
    """The first changes when a run begins or ends. The second also does with each result and each save."""
    runs = Run.objects.filter(version__agent=agent).aggregate(
        began=Max("created"), closed=Max("ended"), going=Count("id", filter=Q(ended=None))
    )
    left = Outcome.objects.filter(run__version__agent=agent, run__ended=None, status=RUNNING)
    of_runs = "-".join(f"{moment.timestamp() if moment else 0}" for moment in (runs["began"], runs["closed"]))
    return of_runs, f"{of_runs}-{agent.version}-{runs['going'] and left.count()}"


def summary_of(agent: Agent) -> dict[str, Any]:
    shown: dict[str, Any] = {"agent": agent, "runs": list(open_runs().filter(version__agent=agent))}
    if agent.draft is None or (spec := spec_of(agent, agent.draft)) is None or not spec.evals:
        return shown
    state, brief = state_with(agent.draft, spec), Outcome.objects.filter(latest=True).defer("transcript", "reason")
    current = list(brief.filter(version=agent.draft, model=state.model, harness=""))
    lacking = {case.name for case in spec.evals if not case.disabled} - {each.name for each in current}
    earlier = brief.filter(version__agent=agent, name__in=lacking, run__on_own_model=True)
    newest = earlier.exclude(status__in=(RUNNING, "skipped")).values("name").annotate(newest=Max("id")).values("newest")
    stale = brief.filter(id__in=newest).annotate(number=F("version__number")) if lacking else []
    totals = {"cost": sum(each.cost for each in current), "seconds": sum(each.seconds for each in current)}
    return shown | totals | {"evals": state, "current": current, "stale": stale}


def transcript_html(outcome: Outcome) -> SafeString:
    events = unpacked(outcome.transcript)
    stand_in = Conversation(agent_id=outcome.version.agent_id, version_id=outcome.version_id)
    return whole(events, Renderer(stand_in, Log("", events).transcript, reader=False, talks=False, with_passages=True))
