"""Lays a run out from top to bottom: steps that may run side by side share a row."""

from dataclasses import dataclass

from workflow.run import Run, RunStep

# In hundredths of a row, as inspector.css draws them: a node, then the gap below it.
NODE, ROW = 70, 100


@dataclass(frozen=True)
class Edge:
    path: str
    # Whether a result travels along it; the others only keep the order.
    carries: bool
    passed: bool


@dataclass(frozen=True)
class Graph:
    # None is an empty cell.
    rows: list[list[RunStep | None]]
    edges: list[Edge]
    hidden: int


def _levels(run: Run) -> list[list[RunStep]]:
    depth: dict[str, int] = {}
    levels: list[list[RunStep]] = []
    for step in run.steps.values():
        level = depth[step.id] = max((depth[id_] + 1 for id_ in step.frozen.after), default=0)
        if level == len(levels):
            levels.append([])
        levels[level].append(step)
    return levels


def layout(run: Run, most_rows: int | None = None) -> Graph:
    """With `most_rows`, only those around where the run stands."""
    levels = _levels(run)
    if most_rows:
        unfinished = (at for at, level in enumerate(levels) if any(s.status != "passed" for s in level))
        first = max(0, min(next(unfinished, len(levels)) - 2, len(levels) - most_rows))
        levels = levels[first : first + most_rows]
    width = max(map(len, levels))
    row_of = {step.id: row for row, level in enumerate(levels) for step in level}
    links = [(id_, step) for level in levels for step in level for id_ in step.frozen.after if id_ in row_of]
    lane: dict[str, int] = {}
    across: dict[str, float] = {}
    rows = []
    for row, level in enumerate(levels):
        # A lane that an edge runs down is taken last, so that the edge does not seem to end there.
        crossed = {lane[id_] for id_, step in links if row_of[id_] < row < row_of[step.id]}
        cells: list[RunStep | None] = [None] * width
        for step in level:
            above = [lane[id_] for id_ in step.frozen.after if id_ in lane]
            free = [at for at in (*above, *range(width)) if not cells[at]]
            lane[step.id] = min(free, key=crossed.__contains__)
            cells[lane[step.id]] = step
        if len(level) == 1 and not crossed:
            cells = [level[0]]
        across |= {step.id: (at + 0.5) * 100 / len(cells) for at, step in enumerate(cells) if step}
        rows.append(cells)

    def edge(source: str, step: RunStep) -> Edge:
        x1, x2, top = across[source], across[step.id], row_of[step.id] * ROW
        bend = top - (ROW - NODE) / 2
        start = f"M{x1:.1f} {row_of[source] * ROW + NODE}V{top - ROW + NODE}"
        carries = any(bound.step == source for bound in step.frozen.binds.values())
        passed = run.steps[source].status == "passed"
        return Edge(f"{start}C{x1:.1f} {bend} {x2:.1f} {bend} {x2:.1f} {top}", carries, passed)

    return Graph(rows, [edge(*link) for link in links], len(run.steps) - len(row_of))
