"""What a harness acts through for one turn of one agent."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from runtime.events import EndTurn, Usage
from runtime.gate import Gate
from runtime.host import Host
from runtime.ledger import UNLIMITED, Limit
from runtime.log import Branch
from runtime.meter import Meter
from runtime.models.model import Model
from runtime.policies.builtins import rules_from, rules_of
from runtime.policies.verdict import Rule
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.tools.background import Background
from runtime.tools.kit import Kit
from runtime.tools.tool import Tool
from runtime.transcript import Transcript


@dataclass
class Turn:
    """It holds no state that matters, so a new one can take over from the log."""

    name: str
    kit: Kit
    log: Branch
    model: Model
    parent: "Turn | None" = None
    handoffs: int = 0
    """How many times the conversation was handed over to reach this agent."""
    extra_rules: Sequence[Rule] = ()
    system: str = ""
    in_flight: int = 0
    tools: Mapping[str, Tool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.system = self.system or self.spec.system_prompt
        self.gate, self.background = Gate(self, self.log), Background(self)
        self.meter = Meter(self.model, self.host.ledger, self.log, self.limits, self.spec.executor.retry_on_error)
        self._own_rules = [*rules_of(self.spec), *self.extra_rules]

    @property
    def spec(self) -> AgentBody:
        return self.kit.spec

    @property
    def host(self) -> Host:
        return self.kit.host

    @property
    def top(self) -> AgentSpec:
        spec = next(self.lineage()).spec
        assert isinstance(spec, AgentSpec)
        return spec

    @property
    def handed_over(self) -> bool:
        return len(self.log.transcript.handed_to) > self.handoffs

    def lineage(self) -> Iterator["Turn"]:
        """From the top agent down to this one."""
        yield from self.parent.lineage() if self.parent else ()
        yield self

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """Marks a model or tool call, for the time limits of this turn and of those above it."""
        for turn in self.lineage():
            turn.in_flight += 1
        try:
            yield
        finally:
            for turn in self.lineage():
                turn.in_flight -= 1

    def offer(self, tools: Sequence[Tool]) -> None:
        """Add tools, less those that this agent or one above it does not allow."""
        allowed = (tool for tool in map(self.host.stand_in, tools) if self.spec.allows(*tool.names))
        self.tools = {**self.tools, **{tool.name: tool for tool in allowed}}

    def rules(self) -> list[tuple[Rule, "Turn"]]:
        """In order, each with its owner: the conversation's, those of each agent down to this one, the server's."""
        top = next(self.lineage())
        return [
            *((rule, top) for rule in rules_from(self.log.transcript.tree.policies)),
            *((rule, turn) for turn in self.lineage() for rule in turn._own_rules),
            *((rule, top) for rule in rules_from(self.host.settings().policies, waivable=False)),
        ]

    def _check_tokens(self) -> None:
        most, own = self.spec.executor.max_turn_tokens, self.log.transcript
        if most is None or own.message is None:
            return
        used = sum(
            event.input_tokens + event.output_tokens
            for event in self.log.root.events[own.message.seq :]
            if isinstance(event, Usage) and any(above is own for above in self._session(event.session).upwards())
        )
        if used >= most:
            raise EndTurn("failed", f"The turn has used its {most:,} tokens (executor.max_turn_tokens).")

    def _session(self, name: str) -> Transcript:
        return self.log.branch(name).transcript if name else self.log.root.transcript

    def limits(self) -> list[Limit]:
        """Asked before each model call."""
        for turn in self.lineage():
            turn._check_tokens()
        # Spend is tallied where nothing limits it yet, so that a limit which is added later counts all of it.
        limits = [*self.host.limits(), *(Limit(turn.log.name, UNLIMITED, "") for turn in self.lineage())]
        return limits + [x for rule, owner in self.rules() for x in rule.policy.limits(owner.log.name, self.model.name)]
