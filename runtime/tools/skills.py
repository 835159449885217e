"""The model sees each skill's name and description, and loads the rest when it needs it."""

import posixpath

from runtime.events import ToolCall
from runtime.spec.problems import did_you_mean
from runtime.spec.skills import skills_of
from runtime.spec.tool_names import SKILL_TOOLS
from runtime.tools.kit import Kit
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

LOAD, READ = SKILL_TOOLS


async def skill_tools(kit: Kit) -> list[Tool]:
    skills = skills_of(kit.spec, kit.files)
    if not skills:
        return []

    async def load(call: ToolCall) -> str:
        skill = skills[call.arguments["name"]]
        more = f"\n\nIts other files, for {READ}: {', '.join(skill.files)}" if skill.files else ""
        return (skill.body or skill.description) + more

    async def read(call: ToolCall) -> str:
        skill, path = skills[call.arguments["skill_name"]], posixpath.normpath(call.arguments["path"])
        if path not in skill.files:
            raise ToolFailed(f'The skill has no file "{path[:200]}". {did_you_mean(path, skill.files)}')
        return skill.files[path]

    listing = "".join(f"\n- {name}: {skill.description}" for name, skill in skills.items())
    purpose = f"Load a skill's instructions before you do a task that it covers. The skills:{listing}"
    tools = [Tool(LOAD, purpose, arguments_schema({"name": TEXT | {"enum": list(skills)}}), load)]
    if with_files := [name for name, skill in skills.items() if skill.files]:
        schema = arguments_schema({"skill_name": TEXT | {"enum": with_files}, "path": TEXT})
        tools.append(Tool(READ, "Read a file that comes with a skill.", schema, read))
    return tools
