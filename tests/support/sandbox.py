"""The file and shell tools of one sandbox, called as a model would call them."""

from functools import partial

import pytest

from runtime.events import ToolCall
from runtime.sandbox.sandbox import Sandbox
from runtime.spec.schema import AgentSpec
from runtime.tools.os_tools import os_tools
from runtime.tools.tool import ToolFailed


class Tools:
    def __init__(self, place, cwd=".", secrets=None, **granted):
        spec = AgentSpec.model_validate({"name": "a", "os_env": {"cwd": cwd, "sandbox": granted}})
        self.sandbox = Sandbox(spec.os_env, place, secrets)
        for tool in os_tools(spec, self.sandbox):
            setattr(self, tool.name.removeprefix("sys_os_"), partial(self.call, tool))

    async def call(self, tool, **arguments):
        assert tool.fault_in(arguments) is None
        return await tool.run(ToolCall(id="a", name=tool.name, arguments=arguments))

    async def sh(self, command, **options):
        return await self.shell(command=command, **options)


async def failure(call):
    with pytest.raises(ToolFailed) as failed:
        await call
    return str(failed.value)
