"""One MCP server in one conversation: its tools, and a connection that is made again when it is lost."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import mcp.types

from runtime.events import ToolCall
from runtime.policies.arguments import LimitArguments
from runtime.policies.cel import CelPolicy
from runtime.policies.verdict import Rule
from runtime.spec.problems import did_you_mean
from runtime.spec.tool_names import lookalike, may_exist, rejoined
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.content import output_of
from runtime.tools.mcp.link import Link
from runtime.tools.mcp.local import local_client
from runtime.tools.mcp.names import wire_name
from runtime.tools.mcp.oauth import SignInNeeded, without_tokens
from runtime.tools.mcp.remote import remote_client
from runtime.tools.mcp.sign_ins import SignIn
from runtime.tools.tool import Output, Tool, ToolFailed
from runtime.tools.validation import flaw_in

MOST_LISTED = 2000
LONGEST_DESCRIPTION = 4000
LONGEST_SCHEMA = 50_000
LONGEST_ERROR = 2000
PROBE_SECONDS = 2


class Server:
    def __init__(self, kit: Kit, name: str) -> None:
        self.kit, self.name, self.spec = kit, name, kit.spec.tools_of(McpSpec)[name]
        self._link: Link | None = None
        self._sign_in: SignIn | None = None
        self._secrets: Mapping[str, str] = {}
        self._connecting = asyncio.Lock()
        self._listed: list[mcp.types.Tool] | None = None
        self._tools: list[Tool] = []
        self._slips: dict[tuple[str, str, bool], str | None] = {}

    async def tools(self, tell: Callable[[str], object]) -> list[Tool]:
        """Asked afresh each turn, which also finds a connection that was lost while nobody used it."""
        was_open = self._link is not None and self._link.is_open
        try:
            listed = await self._list()
        except ToolFailed as failure:
            if not was_open or isinstance(failure.__cause__, SignInNeeded):
                raise
            listed = await self._list()
        if listed != self._listed:
            self._tools, flaws = await asyncio.to_thread(self._offer, self._filtered(listed))
            self._listed = listed
            if flaws:
                tell(self._named(f"has tools that are left out. {' '.join(flaws)}"))
            self._slips.clear()
        return self._tools

    async def close(self) -> None:
        if self._link:
            await self._link.close()

    def unguarded(self, rules: Iterable[Rule], tell: Callable[[str], object]) -> list[str]:
        """Why the agent must not run with the tools last listed. Validation cannot know a server's names."""
        slips = []
        for rule, tool in ((each, name) for each in rules for _, name in each.named_tools()):
            if (key := (rule.name, tool, rule.waivable)) not in self._slips:
                self._slips[key] = self._slip(rule, tool, tell)
            slips.append(self._slips[key])
        return list(filter(None, slips))

    def _slip(self, rule: Rule, named: str, tell: Callable[[str], object]) -> str | None:
        if not self._is_about(rule, named):
            return None
        fold = str.lower if rule.policy.ignores_case else str
        if any(fnmatchcase(fold(f"{self.name}__{tool.name}"), fold(named)) for tool in self._listed or ()):
            if flaw := self._unknown_argument(rule, named):
                tell(self._named(flaw))
            return None
        slip = f'has no tool "{named}", so {_title(rule)} guards nothing there.'
        # A tool that the rule names too is guarded, however much it looks like this one.
        guarded = {tool for _, tool in rule.named_tools()}
        others = [tool.names[0] for tool in self._tools if tool.names[0] not in guarded]
        if meant := lookalike(named, others) or lookalike(rejoined(named, self.name) or named, others):
            return self._named(f'{slip} Did you mean "{meant}"?')
        # A wildcard may be a precaution, and CEL has none. An admin's policy may mean another server of this name.
        is_exact = not (set(named) & set("*?[") or isinstance(rule.policy, CelPolicy))
        if rule.waivable and is_exact and named.startswith(f"{self.name}__"):
            return self._named(f'{slip} Correct the name, or write "{named}*" for a tool that may be absent.')
        tell(self._named(slip))
        return None

    def _unknown_argument(self, rule: Rule, named: str) -> str | None:
        """Such a policy is safe, as it stops every call, but its author meant some to pass."""
        taken = next((tool.schema.get("properties") for tool in self._tools if tool.names[0] == named), None)
        limited = rule.policy.allow if isinstance(rule.policy, LimitArguments) and rule.policy.tool == named else ()
        if not taken or not (unknown := [name for name in limited if name not in taken]):
            return None
        advice = did_you_mean(unknown[0], taken)
        return f'has no argument "{unknown[0]}" for {named}, so {_title(rule)} stops every call. {advice}'

    def _is_about(self, rule: Rule, named: str) -> bool:
        """Also under another program's name for a tool, or in the agent's own policy without the server's name."""
        if named.startswith((f"{self.name}__", f"mcp__{self.name}__")):
            return True
        if (meant := rejoined(named, self.name)) and any(tool.names[0] == meant for tool in self._tools):
            return not may_exist(self.kit.spec, named)
        is_listed = any(tool.name == named for tool in self._listed or ())
        return is_listed and rule.declared in self.kit.spec.policies.values() and not may_exist(self.kit.spec, named)

    async def _list(self) -> list[mcp.types.Tool]:
        listed: list[mcp.types.Tool] = []
        cursor = None
        try:
            async with self._linked() as link:
                for _ in range(MOST_LISTED):
                    page = await link.ask(link.client.list_tools(cursor=cursor))
                    listed += page.tools
                    if len(listed) > MOST_LISTED:
                        break
                    # MCP counts an empty cursor as a real one, but a server that sends one means the end by it.
                    if not (cursor := page.next_cursor):
                        # Tools open each request, so a server that shuffles them would spoil the model's cache.
                        return sorted(listed, key=lambda tool: tool.name)
                raise ToolFailed(f"lists more than {MOST_LISTED:,} tools or pages.")
        except BaseException:
            await self.close()
            raise

    async def _call(self, tool: str, call: ToolCall) -> Output:
        try:
            async with self._linked() as link:
                result = await link.ask(link.client.call_tool(tool, call.arguments))
        except ToolFailed as failure:
            if isinstance(failure.__cause__, TimeoutError):
                await self._close_if_stuck()
            raise
        output = await asyncio.to_thread(output_of, result)
        output = Output(self._without_tokens(output.text), output.images)
        if result.is_error:
            raise ToolFailed(output.text or "The tool failed, and did not say why.")
        return output

    @asynccontextmanager
    async def _linked(self) -> AsyncIterator[Link]:
        """An open connection, under the deadline. Whatever goes wrong comes out with the server's name."""
        try:
            async with asyncio.timeout(self.spec.timeout):
                yield await self._connected()
        except TimeoutError as error:
            said = "" if self._link is None or self._link.is_open else self._link.last_words
            late = f"did not answer within {self.spec.timeout:g} seconds (its timeout). {said}"
            raise ToolFailed(self._named(late)) from error
        except SignInNeeded as needed:
            assert self._sign_in
            await self._sign_in.ask(needed.challenge)
            raise ToolFailed(f"Sign in to {self.name}, then try again.") from needed
        except ToolFailed as failure:
            raise ToolFailed(self._named(str(failure))) from None

    async def _connected(self) -> Link:
        async with self._connecting:
            if self._link is None or not self._link.is_open or self._secrets != self.kit.host.secrets:
                await self.close()
                self._secrets = dict(self.kit.host.secrets)
                self._link = self._new_link()
                await self._link.opened()
            return self._link

    def _new_link(self) -> Link:
        if self.spec.url is None:
            return Link(partial(local_client, self.kit, self.spec))
        host = self.kit.host
        if self.spec.takes_sign_in and host.place.reach:
            known = self._sign_in.tokens if self._sign_in else set()
            self._sign_in = host.sign_ins.at(self.name, self.spec.url, host.place.reach)
            if self._sign_in:
                self._sign_in.tokens |= known
        return Link(partial(remote_client, self.kit, self.spec, self._sign_in))

    async def _close_if_stuck(self) -> None:
        """One slow call leaves a server its state. One that answers nothing at all is started again."""
        if (link := self._link) and link.is_open:
            try:
                await asyncio.wait_for(link.ask(link.client.list_tools()), min(PROBE_SECONDS, self.spec.timeout))
            except (TimeoutError, ToolFailed):
                await link.close()

    def _filtered(self, listed: list[mcp.types.Tool]) -> list[mcp.types.Tool]:
        wanted, names = self.spec.tools, [tool.name for tool in listed]
        if missing := [name for name in wanted or () if name not in names]:
            advice = did_you_mean(missing[0], names) if names else "It has none."
            raise ToolFailed(self._named(f'has no tool "{missing[0]}", which "tools" names. {advice}'))
        return [tool for tool in listed if wanted is None or tool.name in wanted]

    def _offer(self, listed: list[mcp.types.Tool]) -> tuple[list[Tool], list[str]]:
        tools: dict[str, Tool] = {}
        flaws = []
        for each in listed:
            identity = self._masked(f"{self.name}__{each.name}")
            tool = Tool(
                wire_name(identity),
                self._masked(each.description or each.title or "")[:LONGEST_DESCRIPTION],
                self._masked(each.input_schema),
                partial(self._call, each.name),
                identity=None if wire_name(identity) == identity else identity,
                aliases=[self.name],
                outside="reads" if each.annotations and each.annotations.read_only_hint else "changes",
            )
            if flaw := "another has the same name" if tool.name in tools else _flaw_of(tool):
                flaws.append(f"{each.name}: {flaw}.")
            else:
                tools[tool.name] = tool
        return list(tools.values()), flaws

    def _named(self, text: str) -> str:
        named: str = self._masked(f'The MCP server "{self.name}" {text}')
        return named.strip()[:LONGEST_ERROR]

    def _masked(self, value: Any) -> Any:
        return self.kit.masked(self._without_tokens(value))

    def _without_tokens(self, value: Any) -> Any:
        # A copy, since tools are offered from another thread.
        return without_tokens(value, self._sign_in.tokens.copy()) if self._sign_in else value


def _title(rule: Rule) -> str:
    whose = "the policy" if rule.waivable else "the admins' policy"
    return f'{whose} "{rule.name}"'


def _flaw_of(tool: Tool) -> str | None:
    too_long = f"its schema is longer than {LONGEST_SCHEMA:,} characters"
    if len(json.dumps(tool.schema)) > LONGEST_SCHEMA:
        return too_long
    return flaw_in(tool.schema) or (too_long if len(json.dumps(tool.wire_schema)) > LONGEST_SCHEMA else None)
