"""What is known of an unfinished import, apart from its rows."""

from pydantic import BaseModel

from providers.kit.transfer.cells import Cell

# A row's number and one of its cells.
Example = tuple[int, Cell]


class Doubt(BaseModel):
    """Something that some cells leave open, such as whether the day comes first, and others may prove."""

    example: Example | None = None
    # What every cell so far allows, and the cell that last narrowed it.
    possible: list[str] | None = None
    proof: Example | None = None
    chosen: str = ""

    def see(self, at: Example, allowed: list[str], ambiguous: bool) -> None:
        if ambiguous and not self.example:
            self.example = at
        left = [each for each in allowed if self.possible is None or each in self.possible]
        if allowed and left != self.possible:
            self.possible, self.proof = left, at

    @property
    def proven(self) -> str:
        return self.possible[0] if self.possible and len(self.possible) == 1 else ""

    @property
    def answer(self) -> str:
        return (self.chosen or self.proven) if self.example else ""

    @property
    def is_open(self) -> bool:
        return bool(self.example) and not self.answer


class Report(BaseModel):
    """What the preview shows."""

    counts: dict[str, int] = {}
    # The first rows that need a word: number, verdict and note.
    notes: list[tuple[int, str, str]] = []
    noted: int = 0
    # The first new records: label and description.
    sample: list[tuple[str, str]] = []
    # Such a file is saved from its end, since lists show what was added last on top.
    newest_first: bool = False


class State(BaseModel):
    file: str
    tab: str = ""
    header_line: int = 0
    titles: list[str] = []
    # Each column's first value.
    examples: list[str] = []
    rows: int = 0

    mapping: dict[str, int] = {}
    order: Doubt = Doubt()
    mark: Doubt = Doubt()
    # The verdicts of the rows that the person has said what to do with.
    agreed: list[str] = []
    # Raised whenever the file is checked anew, so that Save covers the preview that was on screen.
    round: int = 0
    notice: str = ""
    report: Report = Report()

    # How far the current phase has come.
    done: int = 0
    total: int = 0
    line: int = 0
    after: str = ""
    above: dict[str, Cell] = {}

    def count(self, *verdicts: str) -> int:
        return sum(self.report.counts.get(verdict, 0) for verdict in verdicts)

    @property
    def adding(self) -> list[str]:
        return ["new", "shared"] if "shared" in self.agreed else ["new"]

    @property
    def updating(self) -> int:
        return self.count("differs") if "differs" in self.agreed else 0

    @property
    def faults(self) -> int:
        return self.count("problem", "unmatched") + (0 if "shared" in self.agreed else self.count("shared"))
