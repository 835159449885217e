"""A policy written in Python by the agent's author."""

from typing import Any, ClassVar, get_args

from runtime.policies.verdict import DEADLINE_SECONDS, Check, Policy, Verdict
from runtime.policies.wire import event_of, verdict_from
from runtime.spec.os_env import OsEnv, SandboxSpec
from runtime.spec.policy_spec import Phase
from runtime.tools.interpreter import Interpreter
from runtime.tools.kit import Kit


class PythonPolicy(Policy):
    handler: str
    parameters: dict[str, Any] = {}
    name: str = ""
    """Keeps apart the closures of two policies with the same handler and parameters."""

    phases: ClassVar[tuple[Phase, ...]] = get_args(Phase)

    async def judge(self, check: Check) -> Verdict:
        kit = check.owner.kit
        # Not the process of the agent's tools, whose code acts on the model's words and could rewrite a policy.
        python = await Interpreter.of(kit, "policies", _no_grants(kit))
        details = {"name": self.name, "parameters": self.parameters, "event": event_of(check)}
        return verdict_from(await python.ask("judge", self.handler, DEADLINE_SECONDS, **details), check)

    def promises(self) -> list[str]:
        return [f"Its own Python, {self.handler}, checks what it does."]


def _no_grants(kit: Kit) -> OsEnv:
    agents = kit.spec.os_env or OsEnv()
    # Anywhere else, `none` would make the working directory writable.
    opted_out = agents.sandbox.type == "none" and kit.host.place.may_opt_out
    return OsEnv(cwd=agents.cwd, sandbox=SandboxSpec(type="none" if opted_out else "auto"))
