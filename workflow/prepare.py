"""Checks a plan against the live contracts and freezes it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.contracts import Contract, Shape, digest, entity_in
from shared_domain.schemas import Json
from workflow.plan import (
    Bind,
    FrozenPlan,
    FrozenStep,
    InvalidPlan,
    Source,
    Step,
    bind_in,
    check_limits,
    owner_of,
)
from workflow.run import Run
from workflow.signatures import json_types, signature
from workflow.validation import argument_problems, check_contract, parameters

__all__ = ["InvalidPlan", "Offer", "World", "owners_needed", "prepare"]


@dataclass(frozen=True)
class Offer:
    """The tools that a trusted provider lists now and Root's configuration allows."""

    origin: str
    tools: Mapping[str, Contract]


@dataclass(frozen=True)
class World:
    """What a plan may refer to."""

    offers: Mapping[str, Offer]
    selections: Mapping[str, Json] = field(default_factory=dict)
    runs: Mapping[str, Run] = field(default_factory=dict)


def prepare(title: str, steps: Sequence[Step], world: World) -> FrozenPlan:
    if not steps:
        raise InvalidPlan([fault(Code.INVALID_INPUT, "A plan needs at least one step.")])
    # Checked here too, since a playbook's steps and inputs meet only after the request was measured.
    check_limits({"steps": [dict(step) for step in steps]})
    freezer = _Freezer(world, {step.id for step in steps})
    for step in steps:
        freezer.add(step)
    if freezer.faults:
        raise InvalidPlan(freezer.faults)
    last = freezer.contracts[steps[-1].tool]
    title = title or last.title or last.name
    return FrozenPlan(title=title, steps=list(freezer.steps.values()), contracts=freezer.contracts)


def owners_needed(steps: Sequence[Step], offers: Mapping[str, Offer]) -> set[str]:
    """Providers that own a record which the plan may have to read again."""
    owners = set()
    for step in steps:
        provider, _, name = step.tool.partition(".")
        if provider in offers and name in offers[provider].tools:
            takes = shape.takes if (shape := _shape(offers[provider].tools[name])) else {}
            owners |= {owner_of(takes[arg]) for arg in step.args if entity_in(takes.get(arg, ""))}
    return owners


def _shape(contract: Contract) -> Shape | None:
    """None for a broken contract, which is a fault only for a step that uses it."""
    with suppress(ValidationError):
        return contract.shape
    return None


def _opens(tool: str, contract: Contract, type_: str) -> bool:
    """Whether this is an owner's tool for reading such a record again."""
    shape = _shape(contract)
    found = shape and (owner_of(tool), shape.kind, list(shape.takes.values()), shape.gives)
    return found == (owner_of(type_), "open", [type_], type_)


def _bad_bind(message: str) -> Refused:
    return Refused(message, Code.INVALID_BIND)


class _AlreadyReported(Exception):
    """The bind names a step whose own fault is on the list."""


class _Freezer:
    def __init__(self, world: World, ids: set[str]) -> None:
        self.world, self.ids = world, ids
        self.steps: dict[str, FrozenStep] = {}
        self.contracts: dict[str, Contract] = {}
        self.faults: list[Fault] = []
        self.seen: set[str] = set()
        self.last_in_window: dict[str, str] = {}
        self.last_write: str | None = None

    def add(self, step: Step) -> None:
        try:
            if step.id in self.seen:
                raise Refused(f"Two steps have the id {step.id}.", Code.INVALID_INPUT)
            self._add(step, self._contract(step.tool))
        except Refused as refusal:
            self.faults.append(refusal.fault.model_copy(update={"step": step.id}))
        self.seen.add(step.id)

    def _contract(self, tool: str) -> Contract:
        provider, _, name = tool.partition(".")
        if provider not in self.world.offers:
            raise Refused(f"{tool} names no provider; a tool is provider.tool.", Code.UNKNOWN_PROVIDER)
        tools = self.world.offers[provider].tools
        if name not in tools:
            recovery = f"Use one of: {', '.join(tools)}." if tools else None
            raise Refused(f"{tool} is not a tool that plans may use.", Code.TOOL_NOT_ALLOWED, recovery)
        check_contract(tools[name])
        return tools[name]

    def _add(self, step: Step, contract: Contract) -> None:
        known = parameters(contract)
        missing = [name for name in known.required if step.args.get(name) is None]
        problems = [(Code.INVALID_INPUT, f"{name} is required.") for name in missing]
        values: Json = {}
        for name, value in step.args.items():
            try:
                if name not in known.properties:
                    raise Refused(f"{name[:60]} is not an argument of {contract.name}.", Code.INVALID_INPUT)
                if value is not None:
                    values[name] = self._argument(step.tool, contract, name, value)
            except Refused as refusal:
                problems.append((refusal.fault.code, refusal.fault.message))
            except _AlreadyReported:
                pass
        if problems:
            expected = signature(owner_of(step.tool), contract)
            self.faults += [fault(code, text, step=step.id, expected=expected) for code, text in problems]
        self._freeze(step.id, step.tool, contract, values)

    def _argument(self, tool: str, contract: Contract, name: str, value: Any) -> Any:
        """A literal to freeze, or the `Source` that will supply the value."""
        wanted = contract.shape.takes.get(name)
        bind = bind_in(value)
        if bind is None:
            if wanted:
                raise _bad_bind(
                    f"{name} takes only a $bind to a {wanted}, never an id or a typed-out record."
                )
            return _literal(contract, name, value)
        found, source = self._resolve(bind)
        accepted = [wanted] if wanted else json_types(contract.input_schema["properties"][name])
        if found not in accepted and not (found == "integer" and "number" in accepted):
            raise _bad_bind(f"{name} takes a {' or '.join(accepted)}, but {bind} is a {found}.")
        second_hand = entity_in(found) and (bind.scope or bind.output)
        return (
            self._reread(bind, found, source) if second_hand and not _opens(tool, contract, found) else source
        )

    def _resolve(self, bind: Bind) -> tuple[str, Any]:
        if bind.scope == "input":
            raise _bad_bind(f"{bind} is not an input of a playbook.")
        if bind.scope == "selection":
            selected = self.world.selections.get(bind.name)
            if bind.output or not selected or owner_of(selected["entity"]) != bind.name:
                raise _bad_bind(f"{bind} needs a record open in the {bind.name} window, and takes no output.")
            return selected["entity"], selected
        if bind.scope:
            run = self.world.runs.get(bind.scope)
            if run and run.plan.granted:
                raise _bad_bind(f"{bind} came from a granted tool, and such a result binds to nothing.")
            if run and run.plan.erased:
                raise _bad_bind(f"{bind} is of a run that lost its results when a record was erased.")
            earlier = run.steps.get(bind.name) if run else None
            if not run or not earlier or earlier.status != "passed":
                raise _bad_bind(f"{bind} is not a passed step of one of this operator's runs.")
            return _type_of(bind, earlier.contract), run.value(Source(step=bind.name, output=bind.output))
        if bind.name in self.steps:
            contract = self.contracts[self.steps[bind.name].tool]
            return _type_of(bind, contract), Source(step=bind.name, output=bind.output)
        if bind.name in self.seen:
            raise _AlreadyReported
        if bind.name in self.ids:
            raise _bad_bind(f"{bind.name} does not come before this step.")
        raise _bad_bind(f"There is no step {bind.name}.")

    def _reread(self, bind: Bind, type_: str, source: Any) -> Source:
        """Insert an `open` step, so that the record comes from its owner during this run."""
        id_, owner = f"open:{bind}", owner_of(type_)
        if id_ in self.steps:
            return Source(step=id_)
        for contract in self.world.offers[owner].tools.values() if owner in self.world.offers else ():
            if _opens(tool := f"{owner}.{contract.name}", contract, type_):
                check_contract(contract)
                arguments = dict.fromkeys(contract.shape.takes, source)
                self._freeze(id_, tool, contract, arguments, rereads=str(bind))
                return Source(step=id_)
        raise _bad_bind(f"{bind} must be read again, but no allowed tool opens a {type_}.")

    def _freeze(
        self, id_: str, tool: str, contract: Contract, values: Json, rereads: str | None = None
    ) -> None:
        provider = owner_of(tool)
        binds = {name: value for name, value in values.items() if isinstance(value, Source)}
        after = [source.step for source in binds.values()] + [self.last_in_window.get(provider, "")]
        if contract.shape.kind == "write":
            after.append(self.last_write or "")
            self.last_write = id_
        self.last_in_window[provider] = id_
        self.contracts[tool] = contract
        self.steps[id_] = FrozenStep(
            id=id_,
            tool=tool,
            origin=self.world.offers[provider].origin,
            args={name: value for name, value in values.items() if name not in binds},
            binds=binds,
            after=list(dict.fromkeys(filter(None, after))),
            rereads=rereads,
        )


def _literal(contract: Contract, name: str, value: Any) -> Any:
    if _holds_bind(value):
        raise _bad_bind(f"{name} has a $bind inside it. A bind is a whole argument.")
    try:
        digest(value)
    except ValueError:
        raise Refused(f"{name} holds a number too large to travel exactly.", Code.INVALID_INPUT) from None
    if problem := next(argument_problems(contract, name, value), None):
        raise Refused(problem, Code.INVALID_INPUT)
    return value


def _holds_bind(value: Any) -> bool:
    if isinstance(value, dict):
        return "$bind" in value or any(map(_holds_bind, value.values()))
    return isinstance(value, list) and any(map(_holds_bind, value))


def _type_of(bind: Bind, contract: Contract) -> str:
    outputs = {} if contract.shape.gives.endswith("[]") else contract.shape.outputs
    if bind.output is None:
        return contract.shape.gives
    if bind.output not in outputs:
        raise _bad_bind(f"{bind.name} has no output {bind.output}. It has: {', '.join(outputs) or 'none'}.")
    return outputs[bind.output]
