"""A run's finished batches, in the user's store, so that it can carry on after any kind of stop.

Each batch is one file, put in place in one step. Two processes may share a run, and a file that
is damaged is simply computed again.
"""

import logging
import uuid
from contextlib import suppress
from pathlib import Path

from qtlviz.analysis.triage.rows import Rows
from qtlviz.runtime import codec
from qtlviz.runtime.folders import store_folder

FORMAT = 1
_log = logging.getLogger(__name__)


class Checkpoints:
    """`key` must cover the data, the settings and the code. With None, nothing is kept."""

    def __init__(self, key: str | None) -> None:
        self._key = key
        self.folder = store_folder() / "triage" / f"v{FORMAT}" / (key or "")[:32]
        self.trouble = ""
        """Why a batch could not be kept, if one could not."""

    def load(self, name: str) -> Rows | None:
        if self._key is None:
            return None
        try:
            *label, rows = codec.decode(self._path(name).read_bytes())
        except Exception as error:  # Damaged bytes can fail in any way.
            _log.debug("Could not read %s: %s", self._path(name), error)
            return None
        return rows if label == [FORMAT, self._key, name] else None

    def save(self, name: str, rows: Rows) -> None:
        if self._key is None:
            return
        draft = self.folder / f"{uuid.uuid4().hex}.part"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_bytes(codec.encode([FORMAT, self._key, name, rows]))
            draft.replace(self._path(name))
        except OSError as error:
            self.trouble = (
                f"Progress could not be saved in {self.folder} ({error.strerror}), so this run "
                "would start again if stopped. Set QTLVIZ_HOME to a folder with room."
            )
            with suppress(OSError):
                draft.unlink()

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.npz"
