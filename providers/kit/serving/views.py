"""Renders a screen into what the page swaps in."""

from contextvars import ContextVar
from functools import cache
from typing import Any

from jinja2 import Environment

from providers.kit.declaring.context import Context
from providers.kit.declaring.provider import Provider
from providers.kit.operating import operations
from providers.kit.operating.forms import Form
from providers.kit.operating.operations import Operation
from providers.kit.operating.previews import shown
from providers.kit.serving import screens
from providers.kit.serving.screens import Screen
from shared_domain.claims import Selection
from shared_domain.hosting.templates import environment
from shared_domain.roles import allows
from shared_domain.schemas import Json
from shared_domain.seals import Sealer

SELECTION_SECONDS = 24 * 3600

# Imported macros see no template variables, and `begin` must know who is looking.
_role: ContextVar[str] = ContextVar("role")


@cache
def _templates(app: Provider) -> Environment:
    def may(tool: str) -> bool:
        return allows(_role.get(), app.tools[tool].opens_with)

    def may_undo(saved: Operation) -> bool:
        return saved.undoable and saved.tool in app.tools and allows(_role.get(), app.tools[saved.tool].needs)

    templates = environment(app.package, "providers.kit")
    templates.globals.update(
        app=app, place_with=screens.place_with, shown=shown, allows=allows, may=may, may_undo=may_undo
    )
    return templates


class Views:
    def __init__(self, app: Provider, sealer: Sealer) -> None:
        self.sealer = sealer
        self.templates = _templates(app)

    def _html(self, context: Context, templates: list[str], **data: Any) -> str:
        _role.set(context.person.role)
        return self.templates.select_template(templates).render(context=context, fmt=context.formats, **data)

    def banner(self, context: Context, showing: str | None) -> str:
        """The waits and drafts that are not on screen."""
        others = [
            each
            for each in operations.pending(context)
            if each.key != showing and each.tool in context.app.tools and (each.agent or each.touched)
        ]
        return self._html(context, ["kit/pending.html"], pending=others) if others else ""

    def preview(self, form: Form) -> str:
        return self._html(form.context, ["kit/preview.html"], **screens.preview_data(form))

    def render(self, context: Context, screen: Screen) -> Json:
        key, selection = screen.operation.key if screen.operation else None, None
        if row := screen.selected:
            person, entity = context.person, context.app.entity_of(type(row)).type
            claims = Selection(
                workspace=person.workspace,
                operator=person.operator,
                entity=entity,
                id=str(row.id),
                label=row.label,
            )
            selection = {
                "entity": entity,
                "id": claims.id,
                "seal": self.sealer.seal("selection", claims, SELECTION_SECONDS),
            }
        return {
            "place": screen.place,
            "html": self._html(context, screen.templates, screen=screen, **screen.data),
            "banner": self.banner(context, key),
            "key": key,
            "selection": selection,
        }
