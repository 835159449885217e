import pytest

from runtime.evals.suite import run_cases
from runtime.evals.workspace import from_files
from tests.support.agents import WORKER
from tests.support.script import says, shell


@pytest.fixture
def evaluate(talk):
    async def evaluate(source, **options):
        conversation, results = talk(source), []

        async def keep(result):
            results.append(result)

        spec = conversation.spec
        await run_cases(spec, spec.evals, conversation.host, from_files(spec.files), keep, **options)
        return results

    return evaluate


async def test_a_case_works_in_a_workspace_of_its_own(evaluate, model, workspace):
    model.will(shell("cp in.txt out.txt"), says("Copied."), says("YES\nIt did."))
    (result,) = await evaluate(
        WORKER
        + """\
evals:
  - name: copies
    input: Copy it
    files: {in.txt: plums}
    expect:
      - {type: file, path: out.txt, value: plums}
      - {type: tool_called, tool: sys_os_shell, arguments: {command: cp *}}
      - {type: llm, criteria: It confirms.}
"""
    )
    assert (result.status, result.reason, result.cost) == ("pass", "", model.bill)
    assert not any(workspace.iterdir())
