"""The tools that a file declares, gathered from each family."""

from typing import TYPE_CHECKING

from runtime.knowledge.tool import knowledge_tools
from runtime.tools.functions import function_tools
from runtime.tools.mcp.tools import mcp_tools
from runtime.tools.os_tools import os_tools
from runtime.tools.python_code import python_tools
from runtime.tools.skills import skill_tools
from runtime.tools.terminals.tools import terminal_tools
from runtime.tools.tool import Tool
from runtime.tools.web.tools import web_tools

if TYPE_CHECKING:
    from runtime.turn import Turn


async def declared_tools(turn: "Turn") -> list[Tool]:
    """Asked at the start of each turn. A family that cannot supply its tools raises ToolFailed, which ends it."""
    kit = turn.kit
    tools = os_tools(kit.spec, kit.sandbox) + knowledge_tools(kit, turn.model.window)
    for family in (terminal_tools, skill_tools, web_tools, python_tools, function_tools):
        tools += await family(kit)
    return tools + await mcp_tools(turn)
