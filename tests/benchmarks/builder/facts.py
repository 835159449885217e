"""What is true of an agent, however its file says it. A fact is a word and perhaps its arguments: `write reports`."""

from fnmatch import fnmatchcase

from runtime.events import ToolCall
from runtime.log import Log
from runtime.policies.builtins import rules_of
from runtime.policies.cost import CostBudget, UserDailyCostBudget
from runtime.policies.verdict import Check, decide
from runtime.spec.editing.edits import choices_of
from runtime.spec.family import within
from runtime.spec.powers import powers_of
from runtime.spec.tool_specs import McpSpec
from runtime.spec.wants import host_of, programs_of
from runtime.tools.kit import Kit
from runtime.turn import Turn

SAMPLE_CALLS = {
    "shell": ("sys_os_shell", {"command": "ls"}),
    "write": ("sys_os_write", {"path": "journal.md", "content": "A line."}),
}


class Facts:
    def __init__(self, spec, verdicts):
        self.spec, self.verdicts, self.powers = spec, verdicts, powers_of(spec)
        self.programs = [program for _, agent in spec.family() for program in programs_of(agent)]

    @classmethod
    async def of(cls, spec, host):
        """The agent's own policies judge a sample call, so any policy that asks counts."""
        turn = Turn(spec.name, Kit(spec, spec.files, host), Log("facts"), await host.catalog.model(None))
        verdicts = {}
        for word, (tool, arguments) in SAMPLE_CALLS.items():
            call = ToolCall(id=word, name=tool, arguments=arguments)
            decision = await decide(turn.rules(), Check("tool_call", turn, turn, call=call))
            verdicts[word] = "deny" if decision.denial else "ask" if decision.asks else "allow"
        return cls(spec, verdicts)

    def holds(self, fact):
        word, *arguments = fact.split()
        return bool(getattr(self, word)(*arguments))

    def scopes(self, topic):
        return sorted({power.scope for power in self.powers if power.topic == topic and power.scope})

    def read(self):
        return self.scopes("Reads")

    def write(self, path=None):
        return [scope for scope in self.scopes("Changes") if path is None or within(path, scope)]

    def shell(self):
        return any(program.description.startswith(("Shell", "A terminal")) for program in self.programs)

    def networked_shell(self):
        return self.shell() and any(program.os_env.sandbox.allow_network for program in self.programs)

    def web(self, host="*"):
        """With no host, any site: a list of some would not do for "the page that I give you"."""
        return any(fnmatchcase(host, scope) for scope in self.scopes("Contacts"))

    def online(self):
        return any(power.topic == "Contacts" for power in self.powers)

    def timers(self):
        return choices_of(self.spec).timers

    def mcp(self, host):
        return host in self.servers()

    def servers(self):
        servers = (server for _, agent in self.spec.family() for server in agent.tools_of(McpSpec).values())
        return [host_of(server.url) if server.url else server.command for server in servers]

    def asks(self, word):
        return self.holds(word) and self.verdicts[word] == "ask"

    def unasked(self, word):
        return self.holds(word) and self.verdicts[word] == "allow"

    def cap(self, span, usd):
        return self.lowest_cap(span) == float(usd)

    def lowest_cap(self, span):
        caps = [
            policy.max_cost_usd
            for policy in (rule.policy for rule in rules_of(self.spec))
            if isinstance(policy, CostBudget | UserDailyCostBudget)
            and getattr(policy, "span", "conversation") == span
            and policy.max_cost_usd is not None
            and not policy.expensive_models
        ]
        return min(caps, default=None)
