"""Results go to standard output, and everything else to standard error."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# A name in a user's file must not be able to send commands to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    print(_CONTROL.sub("\ufffd", text))


def note(text: str) -> None:
    print(_CONTROL.sub("\ufffd", text), file=sys.stderr)


def table(frame: "pd.DataFrame", *, index: bool = False) -> None:
    if not frame.empty:
        say(frame.to_string(index=index, float_format="{:.4g}".format, na_rep="-"))
