from tests.support.evals import case, expect
from tests.support.stand_in_service import serving


async def test_a_remote_harness_is_contacted_only_by_a_case_that_says_so(evaluate):
    heard = expect("contains", "Heard")
    cases = (
        case(heard, name="guarded"),
        case(heard, name="stubbed", stubs=[{"tool": "harness", "result": "Heard nothing"}]),
        case(heard, name="live", live_tools=["harness"]),
    )
    with serving() as service:
        base, settings = f"name: a\nprompt: Hi.\nexecutor: {service.executor}\n", {"outside_harnesses": ["remote"]}
        results = await evaluate(*cases, base=base, settings=settings, private_hosts=["127.0.0.1"])
    assert {each.name: each.status for each in results} == {"guarded": "fail", "stubbed": "pass", "live": "pass"}
    assert len(service.sent()) == 1
