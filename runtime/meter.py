"""The one way to call a model: reserve, stream, settle."""

import asyncio
import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from runtime import money
from runtime.events import EndTurn, Usage
from runtime.ledger import Bill, Claim, Ledger, Limit
from runtime.log import Branch
from runtime.models.calls import CutOff, ProviderError, Reply, Request, Tokens
from runtime.models.model import Model

ATTEMPTS = 3
LONGEST_RETRY_WAIT_SECONDS = 20
SHORTEST_USEFUL_REPLY = 16
# Providers wrap a request in tokens of their own, and add instructions when it has tools.
FRAMING_TOKENS = 64
TOOL_FRAMING_TOKENS = 1000


class Meter:
    def __init__(
        self,
        model: Model,
        ledger: Ledger,
        log: Branch,
        limits: Callable[[], Sequence[Limit]] = list,
        retry: bool = True,
    ) -> None:
        self.model, self.ledger, self.log, self.limits = model, ledger, log, limits
        self.attempts = ATTEMPTS if retry else 1

    async def call(self, request: Request, on_text: Callable[[str], None] = lambda piece: None) -> Reply:
        """Return a whole reply, or end the turn and say why there is none."""
        await self.model.prepare()
        attempt = 1
        while True:
            reply = Reply(on_text)
            try:
                await self._attempt(request, reply)
                return reply
            except ProviderError as error:
                wait = error.retry_after if error.retry_after is not None else random.uniform(0.25, 0.5) * 2**attempt
                # Words that the person has seen cannot be taken back, so a reply that began is not repeated.
                if not error.passing or reply.began or attempt == self.attempts or wait > LONGEST_RETRY_WAIT_SECONDS:
                    raise EndTurn("failed", str(error)) from error
            await asyncio.sleep(wait)
            attempt += 1

    async def _attempt(self, request: Request, reply: Reply) -> None:
        # Nothing is spent on a turn whose events cannot be stored.
        await self.log.flush()
        price, cap = self.model.price, request.max_output_tokens
        input_bound = self._input_bound(request)
        base, most = price.worst_case(input_bound, 0), price.worst_case(input_bound, cap)
        least = base - (base - most) * min(SHORTEST_USEFUL_REPLY, cap) // cap
        hold = await self.ledger.reserve(Claim(self.model.name, least, most, self.limits()))
        if hold.lowered_by:
            cap = (hold.amount - base) * cap // (most - base)
        try:
            await self.model.stream(replace(request, max_output_tokens=cap), reply)
        finally:
            bill = self._bill(reply, input_bound, cap)
            try:
                await self.ledger.settle(hold, bill)
            finally:
                # Afterwards, so that it is stored together with what follows it.
                self._report(request, bill)
        if reply.ending == "length":
            if hold.lowered_by:
                raise EndTurn("over_budget", hold.lowered_by.refusal, hold.lowered_by.key)
            raise CutOff(cap)
        if reply.ending == "refusal":
            raise EndTurn("failed", "The model declined to answer. Reword the message, or start a new conversation.")
        if reply.ending == "context":
            raise EndTurn("failed", "The reply was cut off: it filled the model's window. Ask it to continue.")
        if reply.ending == "unfinished":
            raise EndTurn("failed", "The reply was cut off: its provider did not finish it. Try again.")

    def _input_bound(self, request: Request) -> int:
        """What the provider last counted, plus a token for each new byte."""
        bound = request.size + (TOOL_FRAMING_TOKENS if request.tools else 0)
        last = None if request.relayed and not request.relayed.continues else self.log.transcript.last_counted
        if self._is_own(request) and last and last.request_bytes and last.model == self.model.name:
            new = request.size - last.request_bytes + (request.relayed.dropped if request.relayed else 0)
            bound = last.input_tokens + last.output_tokens + max(0, new)
        return bound + FRAMING_TOKENS

    def _is_own(self, request: Request) -> bool:
        return request.transcript is self.log.transcript

    def _bill(self, reply: Reply, input_bound: int, cap: int) -> Bill:
        if not reply.billable:
            return Bill()
        tokens = reply.tokens or Tokens(input=input_bound)
        if not reply.counted:
            tokens = replace(tokens, output=min(cap, max(tokens.output, reply.bytes_received)))
        price = self.model.price
        return Bill(price.cost(tokens), vars(tokens), price.description, estimated=not reply.counted)

    def _report(self, request: Request, bill: Bill) -> None:
        if bill.tokens:
            usage = Usage(
                model=self.model.name,
                input_tokens=bill.tokens["input"],
                output_tokens=bill.tokens["output"],
                cost_usd=money.to_usd(bill.cost),
                estimated=bill.estimated,
                request_bytes=request.size if self._is_own(request) else None,
            )
            self.log.append(usage)
