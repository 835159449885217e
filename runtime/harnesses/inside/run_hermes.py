"""Starts Hermes's ACP server, having changed what it has no setting for. This rests on the pinned version."""

import functools
import sys

import toolsets
from acp_adapter.entry import main
from agent import system_prompt
from tools import budget_config, mcp_tool

if __name__ == "__main__":
    # Under ACP it ignores `disabled_toolsets`.
    toolsets.TOOLSETS["hermes-acp"]["tools"] = []
    # It would take three refused calls for a broken server, and stop calling.
    mcp_tool._CIRCUIT_BREAKER_THRESHOLD = sys.maxsize
    # It would swap long results for the names of files that no tool can read.
    budget_config.DEFAULT_RESULT_SIZE_CHARS = budget_config.DEFAULT_TURN_BUDGET_CHARS = sys.maxsize
    # One tells the model to obey a marker in a tool's result as the user. The other names a tool that is gone.
    system_prompt.STEER_CHANNEL_NOTE = system_prompt.HERMES_AGENT_HELP_GUIDANCE = ""

    from run_agent import AIAgent

    AIAgent.__init__ = functools.partialmethod(AIAgent.__init__, max_iterations=sys.maxsize)
    # Every call that the model made has run, and needs its result.
    AIAgent._deduplicate_tool_calls = staticmethod(lambda calls: calls)
    main([])
