"""Runs a function of a database session from a handler, off the event loop."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from sqlmodel import Session

from root_host.desk.desk import Desk

Rest = ParamSpec("Rest")
Result = TypeVar("Result")
Work = Callable[Concatenate[Session, Rest], Result]


async def read(desk: Desk, work: Work[Rest, Result], *args: Rest.args, **named: Rest.kwargs) -> Result:
    def run() -> Result:
        with desk.hub.database.read() as session:
            return work(session, *args, **named)

    return await asyncio.to_thread(run)


async def write(desk: Desk, work: Work[Rest, Result], *args: Rest.args, **named: Rest.kwargs) -> Result:
    def run() -> Result:
        with desk.hub.database.write("accounts") as session:
            return work(session, *args, **named)

    return await asyncio.to_thread(run)
