"""Named plans with typed inputs: shipped as data, or saved from a finished run."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Annotated, Any, Self

from anyascii import anyascii
from pydantic import BaseModel, Field, model_validator

from shared_domain.codes import Code, Refused, fault
from shared_domain.contracts import entity_in
from shared_domain.schemas import Json
from workflow.plan import MAX_STEPS, NAME, Bind, InvalidPlan, Step, bind_in, owner_of
from workflow.run import Run, RunStep
from workflow.validation import violations

MAX_TITLE = 120

_Name = Annotated[str, Field(pattern=f"^{NAME}$")]
_PLAIN: dict[str, Json] = {
    "string": {"type": "string"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "decimal": {"type": ["string", "number"], "format": "decimal"},
    "date": {"type": "string", "format": "date"},
    "email": {"type": "string", "format": "email"},
}


class Input(BaseModel, extra="forbid"):
    """A plain value, or a record such as `app.entity`. With no default it is required."""

    label: str = Field(min_length=1)
    type: str = Field(default="string", pattern=rf"^({'|'.join(_PLAIN)}|\S+\.\S+)$")
    default: Any = None

    def problem(self, name: str, value: Any) -> str | None:
        if value is None:
            return f"{name} is required."
        try:
            bind = bind_in(value)
        except Refused as refusal:
            return f"{name}: {refusal}"
        if bind is None and self.type in _PLAIN:
            return next(violations(_PLAIN[self.type], name, value), None)
        if bind is None or bind.scope in (None, "input"):
            return f"{name} takes a {self.type}, as a $bind to selection/<provider> or <workflow_id>/<step>."
        return None


class Playbook(BaseModel, extra="forbid"):
    name: _Name
    title: str = Field(min_length=1, max_length=MAX_TITLE)
    description: str = ""
    # "Try it" runs this one, with its defaults, on the sample workspace.
    featured: bool = False
    inputs: dict[_Name, Input] = {}
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _inputs_fit(self) -> Self:
        try:
            used = {_input_in(value) for step in self.steps for value in step.args.values()}
        except Refused as refusal:
            raise ValueError(str(refusal)) from None
        if unknown := sorted(name for name in used if name and name not in self.inputs):
            raise ValueError(f"input/{unknown[0]} is not among the inputs")
        for name, described in self.inputs.items():
            if name not in used:
                raise ValueError(f"no step uses the input {name}")
            if described.default is not None and (problem := described.problem(name, described.default)):
                raise ValueError(f"bad default: {problem}")
        return self

    @property
    def signature(self) -> str:
        inputs = ", ".join(
            f"{name}{'' if described.default is None else '?'}: {described.type}"
            for name, described in self.inputs.items()
        )
        return f"{self.name}({inputs}): {' '.join((self.description or self.title).split())}"


def _input_in(value: Any) -> str | None:
    bind = bind_in(value)
    if bind is None or bind.scope != "input":
        return None
    if bind.output:
        raise Refused(f"{bind}: an input has no outputs, so open it in a step first.", Code.INVALID_BIND)
    return bind.name


def expand(playbook: Playbook, inputs: Mapping[str, Any]) -> list[Step]:
    """The playbook's steps with its inputs filled in, ready for `prepare`."""
    unknown = [name for name in inputs if name not in playbook.inputs]
    problems = [f"{name[:60]} is not an input of {playbook.name}." for name in unknown]
    values = {}
    for name, described in playbook.inputs.items():
        values[name] = described.default if inputs.get(name) is None else inputs[name]
        if problem := described.problem(name, values[name]):
            problems.append(problem)
    if problems:
        expected = playbook.signature
        raise InvalidPlan([fault(Code.INVALID_INPUT, text, expected=expected) for text in problems])

    def filled(value: Any) -> Any:
        return values[name] if (name := _input_in(value)) else value

    return [
        Step(id=step.id, tool=step.tool, args={name: filled(value) for name, value in step.args.items()})
        for step in playbook.steps
    ]


def from_run(run: Run, title: str) -> Playbook:
    """Texts become inputs that default to what the run used, and so do records from outside the run."""
    title = " ".join(title.split())
    if not 0 < len(title) <= MAX_TITLE:
        raise Refused(f"A playbook needs a title of 1 to {MAX_TITLE} characters.", Code.INVALID_INPUT)
    if not run.ended:
        raise Refused("Only a finished run can be saved as a playbook.", Code.INVALID_INPUT)
    if run.plan.granted:
        raise Refused("A granted tool cannot be part of a playbook.", Code.TOOL_NOT_ALLOWED)
    if run.plan.erased:
        raise Refused("This run lost its details when a record was erased.", Code.INVALID_INPUT)
    recorder = _Recorder(run)
    steps = [recorder.written(step) for step in run.steps.values() if not step.frozen.rereads]
    return Playbook(name=_slug(title) or "playbook", title=title, inputs=recorder.inputs, steps=steps)


def _slug(text: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", anyascii(text).lower()))[:36].rstrip("_")


class _Recorder:
    """Turns frozen steps back into the plan language."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.inputs: dict[str, Input] = {}
        self.records: dict[tuple[str, ...], Json] = {}

    def written(self, step: RunStep) -> Step:
        args = {name: self._literal(step, name, value) for name, value in step.frozen.args.items()}
        for name, source in step.frozen.binds.items():
            supplier = self.run.steps[source.step]
            if supplier.frozen.rereads and not supplier.frozen.binds:
                args[name] = self._literal(supplier, *next(iter(supplier.frozen.args.items())))
            else:
                args[name] = {"$bind": supplier.frozen.rereads or str(Bind(None, source.step, source.output))}
        return Step(id=step.id, tool=step.frozen.tool, args=args)

    def _literal(self, step: RunStep, name: str, value: Any) -> Any:
        if type_ := step.contract.shape.takes.get(name):
            return self._record(step, name, type_, value)
        schema = step.contract.input_schema["properties"][name]
        if not isinstance(value, str) or "enum" in schema or "const" in schema:
            return value
        type_ = schema["format"] if schema.get("format") in ("decimal", "date", "email") else "string"
        action = step.contract.title or step.contract.name.replace("_", " ").capitalize()
        label = action if name == "query" else f"{action}: {name.replace('_', ' ')}"
        return self._add(f"{step.id}_{name}", Input(label=label, type=type_, default=value))

    def _record(self, step: RunStep, name: str, type_: str, value: Any) -> Json:
        """One input for each record, however many steps took it. Its default is what the person has open."""
        known = isinstance(value, dict) and isinstance(value.get("id"), str)
        key = (type_, value["id"]) if known else (type_, step.id, name)
        if key not in self.records:
            default = {"$bind": f"selection/{owner_of(type_)}"} if entity_in(type_) == type_ else None
            label = name.replace("_", " ").capitalize()
            self.records[key] = self._add(name, Input(label=label, type=type_, default=default))
        return self.records[key]

    def _add(self, wish: str, described: Input) -> Json:
        stem = _slug(wish) or "input"
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        name = next(name for name in names if name not in self.inputs)
        self.inputs[name] = described
        return {"$bind": f"input/{name}"}
