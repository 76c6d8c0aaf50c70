"""The record of how files were read: each decision, note and problem."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from qtlviz.errors import InputError

_LISTED = 10


@dataclass(frozen=True)
class FileRole:
    """What a file or worksheet was taken for. `roles={name: role}` changes it for a table."""

    name: str
    role: str
    detail: str = ""


@dataclass(frozen=True)
class Code:
    """A genotype code as the file spells it. `genotypes={code: label}` changes its label."""

    code: str
    label: str
    count: int


@dataclass(frozen=True)
class Problem:
    """Why the files cannot be read, and the `read_cross` keyword that settles it, if one does."""

    message: str
    keyword: str | None = None


@dataclass
class Reading:
    """Filled in as the files are read, so it is partial where there are `problems`.

    Each field from `cross_type` to `decimal` is overridden by the keyword of the same name.
    """

    files: list[FileRole] = field(default_factory=list)
    codes: list[Code] = field(default_factory=list)
    cross_type: str | None = None
    generations: tuple[int, int] = (0, 0)
    id_column: str | None = None
    sex: str | None = None
    male: str | None = None
    direction: str | None = None
    reverse: str | None = None
    x_chr: str | None = None
    map_units: str | None = None
    decimal: str = "."
    map_estimated: bool = False
    columns: list[str] = field(default_factory=list)  # Choices for id_column, sex and direction.
    chromosomes: list[str] = field(default_factory=list)  # Choices for x_chr.
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)  # The notes that point to a flaw in a file.
    problems: list[Problem] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        """Record an inference."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def repair(self, sentence: str) -> None:
        """Record a flaw that does not stop the reading. It is also listed if another does."""
        if sentence not in self.repairs:
            self.repairs.append(sentence)
        self.note(sentence)

    def problem(self, message: str, keyword: str | None = None) -> None:
        """Record a fault and carry on, so that the user hears of them all at once."""
        if Problem(message, keyword) not in self.problems:
            self.problems.append(Problem(message, keyword))

    def fail(self, message: str, keyword: str | None = None) -> NoReturn:
        """Record a fault that nothing further can be read past."""
        self.problem(message, keyword)
        raise ReadError(self)

    def check(self) -> None:
        """Stop here if there have been problems."""
        if self.problems:
            raise ReadError(self)


class ReadError(InputError):
    """Every problem found in the files. `reading` holds what was worked out on the way."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        lines = [problem.message for problem in reading.problems]
        if len(lines) > 1:
            lines = [f"The files have {len(lines)} problems:", *(f"- {line}" for line in lines)]
        if reading.repairs:
            lines += ["Also noticed:", *(f"- {line}" for line in reading.repairs)]
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type, tuple[Reading]]:
        return ReadError, (self.reading,)


def first_few(sentences: Sequence[str], kind: str) -> list[str]:
    """The first sentences of one kind, and a count of the rest."""
    rest = len(sentences) - _LISTED
    return [*sentences[:_LISTED], *([f"There are {rest:,} more {kind}."] if rest > 0 else [])]


def counted(count: int, noun: str) -> str:
    """`1 marker`, `1,200 markers`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: str) -> str:
    """A cell's text, quoted and short enough for a message."""
    return f"'{value}'" if len(value) <= 60 else f"'{value[:57]}...'"
