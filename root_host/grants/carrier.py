"""Carries the engine's requests about a granted call.

The engine may repeat a request, and expects the provider to answer by the step's key. A site cannot be
relied on for that, so Root plays the provider's part, on the call's own row.
"""

import asyncio
import time
from typing import Any

from pydantic_core import to_json

from root_host.desk.desk import Desk
from root_host.desk.exchange import TRANSIENT, outcome_in, ticket_for
from root_host.desk.link import Unanswered
from root_host.grants import store, terms
from root_host.grants.results import KEPT_CHARACTERS
from root_host.grants.tables import GrantedCall
from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.contracts import SETTLE, TICKET, Contract
from shared_domain.hosting.logs import log_failure
from shared_domain.outcomes import MAX_RESULT_BYTES, Outcome
from shared_domain.roles import require
from shared_domain.schemas import Json
from workflow.engine import Request
from workflow.run import RunStep

# Root's wait for a site ends first, so that the engine never takes a sent call for an unsent one.
_GRACE_SECONDS = 1


def question_of(step: RunStep) -> str:
    return f"Allow or reject: {step.contract.name}"


def failed(step: RunStep, error: Fault) -> Outcome:
    return Outcome(key=step.key, state="failed", error=error)


def _unknown(step: RunStep, why: str) -> Outcome:
    message = f"Root cannot tell what came of {step.frozen.tool} ({why.rstrip('.')})."
    recovery = "It may have taken effect, and Root will not send it again. Ask the operator to look."
    return failed(step, fault(Code.OUTCOME_UNKNOWN, message, recovery))


class _Carrier:
    def __init__(self, desk: Desk, request: Request, call: GrantedCall) -> None:
        self.desk, self.request, self.step, self.state = desk, request, request.step, call.state
        self.contract = Contract.model_validate(call.contract)
        # None once the site has been removed.
        window = desk.windows.get(self.step.provider)
        self.window = window if window and window.provider.origin == self.step.frozen.origin else None
        self.ticketed = bool(self.window and terms.is_ticketed(self.window.provider, self.contract))
        # Only then can Root ask afterwards what became of the call.
        self.settles = self.ticketed and self.step.kind == "write"

    async def go(self) -> None:
        step, withdrawing = self.step, self.request.action == "withdraw"
        if not withdrawing:
            await self._check_access()
        if self.state == "sent" and self.settles:
            await self._settle()
        elif self.state == "sent":
            why = step.progress.withdrawal
            await self._end(_unknown(step, why.message if why else "its reply was lost"))
        elif withdrawing:
            await self._end(Outcome(key=step.key, state="withdrawn"))
        elif self.state == "asking":
            await self._ask()
        else:
            await self._send()

    async def _check_access(self) -> None:
        if not self.window:
            raise terms.not_granted(f"{self.step.provider} is no longer on the desktop.")
        grant = await terms.grant_for(self.desk, self.window.provider, self.contract.name)
        if grant.fingerprint != terms.fingerprint(self.contract):
            raise self._drift()
        require(self.desk.operator.role, "read" if self.contract.read_only else "write")

    def _drift(self) -> Refused:
        recovery = "A changed tool needs a new grant from the operator."
        return Refused(
            f"{self.step.frozen.tool} changed before the call was sent.", Code.TOOL_DRIFT, recovery
        )

    async def _move(self, state: str, **values: Any) -> bool:
        desk, run = self.desk, self.step.run.id
        moved = await asyncio.to_thread(
            store.move, desk.hub.database, desk.operator.id, run, self.state, state, **values
        )
        if moved:
            self.state = state
        else:
            desk.engine.lost(self.request, "another request overtook this one", time.time())
        return moved

    async def _end(self, outcome: Outcome, reply: str = "") -> None:
        stored = outcome.model_dump(mode="json", exclude_none=True)
        if await self._move("ended", outcome=stored, reply=reply[:KEPT_CHARACTERS]):
            self._answer(outcome)

    def _answer(self, outcome: Outcome) -> None:
        self.desk.engine.answered(self.request, outcome, time.time())

    async def _ask(self) -> None:
        step, now = self.step, time.time()
        left = (step.progress.asked_at or now) + self.desk.engine.person_seconds - now
        if left > 0:
            self._answer(Outcome(key=step.key, state="waiting", question=question_of(step), expires_in=left))
        else:
            await self._end(failed(step, fault(Code.NO_RESPONSE, "The operator did not allow it in time.")))

    def _is_listed(self) -> bool:
        return self.window is not None and self.window.tools.get(self.contract.name) == self.contract

    async def _relay(self, tool: str, arguments: Json, revision: str | None) -> Json | None:
        """The tab's answer; None if a call was stopped meanwhile, which the site is then told."""
        desk, step, window = self.desk, self.step, self.window
        assert window
        if self.ticketed:
            arguments = {TICKET: ticket_for(desk, window, step, tool, arguments, self.contract.fingerprint)}
        asking = desk.ask("call", provider=step.provider, name=tool, input=arguments, revision=revision)
        if tool == SETTLE:
            return dict(await asking)
        reply = asyncio.create_task(asking)
        stop = asyncio.create_task(desk.until(lambda: bool(step.run.ending), 2 * desk.engine.answer_seconds))
        await asyncio.wait([reply, stop], return_when=asyncio.FIRST_COMPLETED)
        stop.cancel()
        if reply.cancel() or reply.exception():
            desk.tell("abort", provider=step.provider)
        return dict(reply.result()) if reply.done() else None

    async def _send(self) -> None:
        desk, step, window = self.desk, self.step, self.window
        assert window
        if step.status == "waiting":
            desk.engine.allowed(self.request, time.time())
            if self.settles:
                # The site's own Save gets a person's full time again.
                step.progress.asked_at = time.time()
            desk.pump()
        if not (window.revision and self._is_listed()):
            await terms.list_until(desk, window, lambda: self.contract.name in window.tools)
        if not self._is_listed():
            raise self._drift()
        if desk.engine.sending(self.request, time.time()) is None:
            return
        await desk.journal.flush()
        if not await self._move("sent"):
            return
        try:
            await self._call()
        except Unanswered as trouble:
            if self.settles:
                raise
            await self._end(_unknown(step, str(trouble)))

    async def _call(self) -> None:
        desk, step, window = self.desk, self.step, self.window
        assert window
        # The tab answers with the tools, and sends nothing, if they have changed. That is no retry.
        for _ in range(3):
            if step.run.ending or not self._is_listed():
                break
            desk.engine.allowed(self.request, time.time() + _GRACE_SECONDS)
            answer = await self._relay(self.contract.name, step.frozen.args, window.revision)
            if answer is None:
                return None
            if answer.get("unsent"):
                stopped = fault(Code.STOPPED_BY_USER, f"The operator took control of {step.provider}.")
                return await self._end(failed(step, stopped))
            if "listing" not in answer:
                return await self._take(answer["reply"])
            window.take(answer["listing"])
        return await self._end(failed(step, step.run.ending or self._drift().fault))

    async def _settle(self) -> None:
        arguments = self.desk.engine.sending(self.request, time.time())
        withdraw = self.request.action == "withdraw"
        if arguments is not None:
            arguments = arguments if withdraw else {"key": self.step.key, "withdraw": False}
            if answer := await self._relay(SETTLE, arguments, None):
                await self._take(answer["reply"])

    async def _take(self, text: str) -> None:
        step, done = self.step, Outcome(key=self.step.key, state="done", result={"data": {}})
        if not self.settles:
            # A reply to a grant that has just ended reaches nobody.
            await self._check_access()
        if not self.ticketed:
            if len(text.encode()) <= MAX_RESULT_BYTES:
                return await self._end(done, text)
            message = f"{step.frozen.tool} gave a result larger than {MAX_RESULT_BYTES:,} bytes."
            recovery = "The call itself was made. Tell the operator before you repeat it."
            return await self._end(failed(step, fault(Code.INVALID_OUTPUT, message, recovery)))
        assert self.window
        if not (outcome := outcome_in(self.window, text)):
            raise Refused(f"{self.window.provider.label} holds the operator's draft.", Code.WINDOW_BUSY)
        if outcome.key != step.key:
            raise Unanswered("it answered about another step")
        if outcome.state == "waiting" and self.settles:
            return self._answer(outcome)
        if outcome.state == "done":
            data = (outcome.result or {}).get("data", outcome.result)
            return await self._end(
                done.model_copy(update={"receipt": outcome.receipt}), to_json(data).decode()
            )
        if outcome.state != "failed":
            unmade = fault(Code.PROVIDER_UNAVAILABLE, f"{step.provider} did not carry out the call.")
            outcome = Outcome(key=step.key, state="withdrawn", error=unmade)
        return await self._end(outcome)


async def carry(desk: Desk, request: Request) -> None:
    step, engine = request.step, desk.engine
    try:
        call = await asyncio.to_thread(store.call_of, desk.hub.database, step.run.id)
        if not call:
            engine.answered(request, _unknown(step, "it is too long ago"), time.time())
        elif call.state == "ended":
            engine.answered(request, Outcome.model_validate(call.outcome), time.time())
        else:
            await _Carrier(desk, request, call).go()
    except Refused as refusal:
        engine.lost(request, refusal.fault.message.rstrip("."), time.time())
        if refusal.fault.code not in TRANSIENT:
            engine.end(step.run, refusal.fault, time.time())
    except Exception as error:
        engine.lost(request, log_failure(error), time.time())
    finally:
        desk.pump()


async def end_ungranted(desk: Desk) -> None:
    """Stop the calls under way whose grant or site has gone."""
    for run in [run for run in desk.engine.runs if run.plan.granted]:
        (step,) = run.steps.values()
        try:
            await terms.grant_for(desk, desk.window(step.provider).provider, step.contract.name)
        except Refused:
            desk.end(terms.not_granted(f"The grant of {step.frozen.tool} has ended.").fault, run)
