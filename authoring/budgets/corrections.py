from django.db import transaction

from authoring.audit.trail import record
from authoring.budgets import tallies
from authoring.budgets.models import Charge
from authoring.refusals import Conflict
from runtime.money import dollars


@transaction.atomic
def correct(admin_id: int, charge_id: int, cost: int, reason: str) -> None:
    """The difference counts on the day of the call, against every limit that the call was held to."""
    charge = Charge.objects.select_for_update().get(id=charge_id)
    if (was := charge.cost) is None:
        raise Conflict("That call is still under way. Correct it once it has ended.")
    charge.cost, charge.first_cost = cost, was if charge.first_cost is None else charge.first_cost
    charge.save(update_fields=["cost", "first_cost"])
    tallies.add(charge.keys, spent=cost - was)
    tallies.add_to_totals(charge.payer_id, charge.agent_id, charge.model, charge.day, cost - was)
    text = f"corrected {charge.payer.name}'s charge {charge.id} from {dollars(was)} to {dollars(cost)}: {reason}"
    record(admin_id, "budget", text, charge.agent_id)
