"""Who may use a window next. Nothing is stored: leases follow from the steps' journalled state."""

from collections.abc import Iterable

from workflow.run import RunStep


def grant(active: Iterable[RunStep], ready: Iterable[RunStep]) -> list[RunStep]:
    """One step at a time in each window, first come first served."""
    taken = {step.provider for step in active}
    granted = []
    for step in sorted(ready, key=lambda step: step.progress.ready_at or 0):
        if step.provider not in taken:
            taken.add(step.provider)
            granted.append(step)
    return granted
