"""`web_fetch` and `web_search`. Their modules are imported on first use, because httpx2 is slow to import."""

from runtime.events import ToolCall
from runtime.spec.tool_specs import BuiltinSpec
from runtime.tools.kit import Kit
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

FOUND_BY_DEFAULT = 5


async def web_tools(kit: Kit) -> list[Tool]:
    declared = kit.spec.tools_of(BuiltinSpec)
    search = declared.get("web_search")
    searches = search is not None and not (search.optional and kit.host.settings().search is None)
    return [
        *([_fetch_tool(kit, declared["web_fetch"].hosts)] if "web_fetch" in declared else []),
        *([_search_tool(kit)] if searches else []),
    ]


def _fetch_tool(kit: Kit, hosts: list[str] | None) -> Tool:
    async def run(call: ToolCall) -> str:
        from runtime.tools.web.fetch import fetch

        return await fetch(call.arguments["url"], kit.reach.limited_to(hosts))

    only = f" Only these hosts can be reached: {', '.join(hosts)}." if hosts else ""
    schema = arguments_schema({"url": TEXT | {"maxLength": 8000}})
    return Tool(
        "web_fetch", f"Read a web page as text, given its http or https address.{only}", schema, run, outside="reads"
    )


def _search_tool(kit: Kit) -> Tool:
    async def run(call: ToolCall) -> str:
        from runtime.tools.web.search import search

        reach, settings = kit.reach, kit.host.settings().search
        if settings is None:
            raise ToolFailed("No search service is set up. An admin can choose one on the Models page.")
        return await search(
            call.arguments["query"], int(call.arguments.get("count", FOUND_BY_DEFAULT)), settings, reach
        )

    query, count = TEXT | {"minLength": 1, "maxLength": 400}, {"type": "integer", "minimum": 1, "maximum": 20}
    schema = arguments_schema({"query": query}, {"count": count})
    return Tool(
        "web_search",
        "Search the web. Gives the title, address and an excerpt of each result.",
        schema,
        run,
        outside="reads",
    )
