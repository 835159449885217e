from runtime.tools.kit import Kit
from runtime.tools.tool import Tool


async def skill_tools(kit: Kit) -> list[Tool]:
    return []
