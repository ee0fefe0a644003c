"""The table of what a desktop's tab may ask over its socket."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError

from root_host.desk.desk import Desk
from shared_domain.codes import Code, Refused, explain

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])

HANDLERS: dict[str, tuple[Callable[..., Awaitable[Any]], type[BaseModel] | None]] = {}


class InWindow(BaseModel):
    provider: str


def handler(function: Handler) -> Handler:
    """Serve `async (desk[, body: Model])` under the function's name, with dashes for underscores."""
    name = function.__name__.replace("_", "-")
    assert name not in HANDLERS, f"Two handlers are called {name}."
    _desk, *body = inspect.signature(function).parameters
    HANDLERS[name] = function, get_type_hints(function)[body[0]] if body else None
    return function


async def handle(desk: Desk, name: str, data: Any) -> Any:
    if name not in HANDLERS:
        raise Refused("Root has no such request. Reload the page.", Code.NOT_FOUND)
    function, model = HANDLERS[name]
    try:
        body = [model.model_validate(data)] if model else []
    except ValidationError as error:
        raise Refused(explain(error), Code.INVALID_INPUT) from None
    return await function(desk, *body)
