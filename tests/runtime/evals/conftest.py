from dataclasses import replace

import pytest

from runtime.evals.suite import run_cases
from runtime.evals.workspace import from_files
from tests.support.agents import PLAIN
from tests.support.evals import with_evals


@pytest.fixture
def temporary(tmp_path):
    return tmp_path / "data" / "tmp"


@pytest.fixture
def evaluate(talk, temporary):
    async def evaluate(*cases, base=PLAIN, fill=None, host=None, place=None, parallel=None, repeat=1, **options):
        conversation, results = talk(with_evals(*cases, base=base), **options), []

        async def keep(result):
            results.append(result)

        spec, place = conversation.spec, replace(conversation.host.place, temporary=temporary, **place or {})
        host = replace(conversation.host, place=place, **host or {})
        await run_cases(spec, spec.evals, host, fill or from_files(spec.files), keep, parallel, repeat)
        return results

    return evaluate


@pytest.fixture
def one(evaluate, model):
    async def one(case, *steps, **options):
        model.will(*steps)
        (result,) = await evaluate(case, **options)
        return result

    return one
