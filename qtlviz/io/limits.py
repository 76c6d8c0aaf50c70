"""How much input is accepted. Each limit is well above 2,000 individuals x 50,000 columns."""

from qtlviz.errors import InputError

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_FILE_BYTES = 3 * 2**30  # One file, or everything in one archive once unpacked.
MAX_FILES = 1_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000  # A worksheet is held as Python objects while it is read.
MAX_LINES = 2_000_000  # Rows or columns of one table.
MAX_CONTROL_BYTES = 2**20


def check_bytes(name: str, size: int, limit: int | None = None, state: str = "is") -> None:
    """Refuse a file of more than `limit` bytes."""
    limit = limit or MAX_FILE_BYTES
    if size > limit:
        raise InputError(
            f"{name} {state} larger than the limit of {limit / 2**20:,.0f} MB. "
            "Leave out the markers or traits that you do not need."
        )


def check_shape(name: str, rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse a table with too many rows, columns or cells."""
    cells = cells or MAX_CELLS
    if rows * columns > cells or max(rows, columns) > MAX_LINES:
        raise InputError(
            f"{name} has {rows:,} rows and {columns:,} columns, past the limit of {cells:,} cells "
            f"and {MAX_LINES:,} rows or columns. Leave out what you do not need."
        )
