"""The errors that callers are meant to catch, and help with wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or a setting cannot be used. The message names the cause and what to do."""


class Cancelled(Exception):
    """The caller's cancel event was set before the work finished."""


def listing(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items for a message: `'a', 'b' and 3 more`."""
    quoted = [f"'{item}'" for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest names."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(str(name).strip().casefold(), by_folded, n=3)
    if near:
        hint = f" Did you mean {' or '.join(listing([by_folded[key]]) for key in near)}?"
    else:
        hint = f" Choose from {listing(by_folded.values(), 8)}." if by_folded else ""
    return InputError(f"There is no {kind} '{name}'.{hint}")
