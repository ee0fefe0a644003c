"""Where a provider declares its entities, actions and pages."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast, get_type_hints

from pydantic import BaseModel, Field, create_model

from providers.kit.declaring.changes import Change
from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import Criteria, Entity, Filter
from providers.kit.declaring.inputs import Input, Own, entity_of_ref
from providers.kit.declaring.rows import Record, Row
from providers.kit.declaring.tools import Tool
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Kind
from shared_domain.manifest import Manifest
from shared_domain.roles import Permission
from shared_domain.schemas import Json
from shared_domain.snapshots import MAX_RECORDS, Card

if TYPE_CHECKING:
    from starlette.applications import Starlette

    from providers.kit.transfer.sheets import Sheet

R = TypeVar("R", bound=Record)
Writer = TypeVar("Writer", bound=Callable[..., Change])
Reader = TypeVar("Reader", bound=Callable[..., BaseModel])
PageData = Callable[[Context, Mapping[str, str]], Mapping[str, Any]]
Witness = Callable[[Context, str, str, Json], Row | None]
Seeder = Callable[[Context], None]
Filler = Callable[[Context, range], None]

PROFILE = ("theme", "text_size", "density", "contrast", "motion")


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    icon: str
    template: str
    data: PageData
    listed: bool


@cache
def _snapshot_columns(model: type[Row]) -> list[str]:
    fields = model.model_fields
    return [
        name for name, each in fields.items() if entity_of_ref(each.annotation) and f"{name}_id" in fields
    ]


class Provider:
    snapshot_columns = staticmethod(_snapshot_columns)

    def __init__(
        self,
        manifest: Manifest,
        package: str,
        *,
        supports: Sequence[str] = PROFILE,
        requests: str = "Requests",
    ) -> None:
        """`package` holds the `migrations`, `templates` and `static` folders.

        `requests` names the tab that lists the writes which need an approver, if there are any.
        """
        self.manifest, self.package, self.supports, self.requests = manifest, package, supports, requests
        self.id, self.label = manifest.id, manifest.label
        self.entities: dict[str, Entity[Any]] = {}
        self.entities_by_model: dict[type[Row], Entity[Any]] = {}
        self.tools: dict[str, Tool] = {}
        self.pages: dict[str, Page] = {}
        self.sheets: dict[str, Sheet] = {}
        self.witness: Witness | None = None
        self.seeder: Seeder | None = None
        self.filler: Filler | None = None

    def entity(
        self,
        model: type[R],
        *,
        shares: type[Card],
        search: Sequence[str],
        filters: Mapping[str, Any] | None = None,
        plural: str = "",
        title: str = "",
        icon: str = "",
        many: bool = False,
        listed: bool = True,
        card: Callable[[R, Context], Card] | None = None,
        details: Callable[[R, Context], BaseModel] | None = None,
        page: Callable[[R, Context], Mapping[str, Any]] | None = None,
        listing: Callable[[Criteria, Context], Mapping[str, Any]] | None = None,
    ) -> Entity[R]:
        """Declare a kind of record, with its list, its page and the tools to search, select and open it.

        `many` adds the plural select and open. `card` builds the shared fields where they are not
        just the row's attributes, `details` adds to what `open` gives, `page` to what the
        record's template sees, and `listing` to what the list's sees. `title` names its tab; one that is
        not `listed` gets none.
        """
        owner, _, name = shares.entity.partition(".")
        if owner != self.id:
            raise ValueError(f"{shares.entity} is not a type of {self.id}.")
        exact = {
            key: each if isinstance(each, Filter) else Filter(each) for key, each in (filters or {}).items()
        }
        plural, icon = plural or f"{name}s", icon or self.manifest.icon
        entity = Entity(
            model, shares, search, exact, plural, icon, many, listed, card, details, page, listing, title
        )
        self.entities[plural] = self.entities_by_model[model] = entity

        def add(kind: Kind, noun: str, description: str, input_: Any) -> None:
            self._add(Tool(self, kind, f"{kind}_{noun}", description, input_, entity, many=noun == plural))

        def taking(field: str, type_: Any) -> type[Input]:
            fields: dict[str, Any] = {field: (type_, ...)}
            return create_model("Taking", __base__=Input, **fields)

        own = cast(Any, Own)[model]
        chooser = taking("from", dict[str, str])
        add("search", plural, f"Show the {plural} that hold every word of the query.", entity.search_input)
        add("select", name, f"Take the only {name} found, or have the operator pick one.", chooser)
        add("open", name, f"Show one {name} and read it afresh.", taking(name, own))
        if many:
            add("select", plural, f"Have the operator pick any number of the {plural} found.", chooser)
            several = Annotated[list[own], Field(max_length=MAX_RECORDS)]  # type: ignore[valid-type]
            add("open", plural, f"Read several {plural} afresh.", taking(plural, several))
        return entity

    def write(
        self,
        gives: Entity[Any] | None = None,
        *,
        many: bool = False,
        edits: str | None = None,
        approval: bool = False,
        tool: bool = True,
        title: str = "",
        needs: Permission = "write",
        undo: bool = True,
        defaults: Callable[[Context], Json] | None = None,
    ) -> Callable[[Writer], Writer]:
        """Declare a form and its tool from a function `(form[, context]) -> Change`.

        The step gives the record, or with `many` the records, of `gives` that the change touches.
        `edits` names the field whose record supplies the other fields' starting values. `approval`
        asks for a password or passkey. With `tool=False` only a person can use it. `needs` is
        the permission to save it; with "approve", anyone else who may write files a request instead.
        `defaults` gives the starting values of a form that edits no record.
        """

        def declare(function: Writer) -> Writer:
            options: dict[str, Any] = {"edits": edits, "approval": approval, "offered": tool, "label": title}
            options |= {
                "needs": needs,
                "undo": undo,
                "starting": (lambda at, _row: defaults(at)) if defaults else None,
            }
            self._declare("write", function, entity=gives, many=many, **options)
            return function

        return declare

    def undo(self, *writes: Callable[..., Change]) -> Callable[[Writer], Writer]:
        """Declare how these writes are taken back, with a function `(done, context) -> Change`."""

        def declare(function: Writer) -> Writer:
            for write in writes:
                self.tools[write.__name__].reverse = function
            return function

        return declare

    def read(self) -> Callable[[Reader], Reader]:
        """Declare a tool that computes an answer, from a function `(form[, context]) -> a model`."""

        def declare(function: Reader) -> Reader:
            self._declare("read", function, output=get_type_hints(function)["return"])
            return function

        return declare

    def page(
        self, title: str, icon: str, *, template: str = "", listed: bool = True
    ) -> Callable[[PageData], PageData]:
        """Declare the page `/<function's name>`. The function gives what `<name>.html` sees."""

        def declare(data: PageData) -> PageData:
            name = data.__name__
            self.pages[name] = Page(name, title, icon, template or f"{name}.html", data, listed)
            return data

        return declare

    def watch(self, witness: Witness) -> Witness:
        """Keep a row about each ticketed call, from `(context, agent, tool, arguments) -> a row or None`."""
        self.witness = witness
        return witness

    def demo(self, seeder: Seeder, filler: Filler | None = None) -> None:
        """Sample data. The filler is given the ids of the extra rows to add: negative, so they sort last."""
        self.seeder, self.filler = seeder, filler

    def _declare(self, kind: Kind, function: Callable[..., Any], **options: Any) -> None:
        form = get_type_hints(function)[next(iter(inspect.signature(function).parameters))]
        description = " ".join((function.__doc__ or "").split())
        if not description:
            raise ValueError(
                f"{function.__name__} needs a docstring: it is the description that agents read."
            )
        self._add(Tool(self, kind, function.__name__, description, form, function=function, **options))

    def _add(self, tool: Tool) -> None:
        if tool.name in self.tools or tool.name == "settle":
            raise ValueError(f"The name {tool.name} is taken.")
        self.tools[tool.name] = tool

    @property
    def approves(self) -> bool:
        """Whether any write needs an approver."""
        return any(tool.needs == "approve" for tool in self.tools.values())

    def title_of(self, tool: str) -> str:
        """History outlives the tools that made it."""
        return self.tools[tool].title if tool in self.tools else tool.replace("_", " ").capitalize()

    def entity_of(self, model: type[Row]) -> Entity[Any]:
        return self.entities_by_model[model]

    def entity_typed(self, type_: str) -> Entity[Any]:
        for entity in self.entities.values():
            if entity.type == type_:
                return entity
        raise Refused(f"{self.label} has no such kind of record.", Code.NOT_FOUND)

    def asgi(self) -> "Starlette":
        """The app to serve, configured from the environment."""
        from providers.kit.serving.web import application_for

        return application_for(self)
