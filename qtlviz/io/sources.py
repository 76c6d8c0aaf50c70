"""Files as named bytes: from paths, folders, uploads and archives.

Everything is read here, by the names the user gave. A control file can only choose among these
bytes or ask `beside` for a neighbour, and an archive is never unpacked to disk.
"""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from qtlviz.errors import InputError
from qtlviz.io import limits
from qtlviz.io.reading import Reading

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError)


@dataclass(frozen=True)
class Upload:
    """A file held in memory. It can refer only to the files that came with it."""

    name: str
    data: bytes


@dataclass(frozen=True, eq=False)
class Source:
    """One file's bytes. `folder` is where it lies on disk, if it does."""

    name: str
    data: bytes
    folder: Path | None = None
    chosen: bool = True  # False for one that merely came in a folder or an archive.


File = str | os.PathLike[str] | Upload


def gather(files: Iterable[File], reading: Reading) -> list[Source]:
    """Read every file, folder and archive, with a problem for each that cannot be."""
    sources: list[Source] = []
    for file in dict.fromkeys(files):
        try:
            for source in _opened(file):
                sources += _unpacked(source)
        except InputError as error:
            reading.problem(str(error))
    if not sources and not reading.problems:
        reading.problem("No files were given. Name the cross's genotype, map and phenotype files.")
    reading.check()
    return sources


def beside(control: Source, name: str, sources: list[Source]) -> Source:
    """The file that a control file names: one given with it, or in or below its folder."""
    wanted = PurePosixPath(name.replace("\\", "/"))
    full = str(PurePosixPath(control.name).parent / wanted)
    for same in (
        lambda other: other == full,
        lambda other: other.casefold() == full.casefold(),
        lambda other: PurePosixPath(other).name.casefold() == wanted.name.casefold(),
    ):
        found = [source for source in sources if same(source.name)]
        if len(found) == 1:
            return found[0]
    if wanted.is_absolute() or ".." in wanted.parts or ":" in name or "\0" in name:
        raise InputError(
            f"{control.name} names '{name}', which lies outside its own folder. "
            "Put that file beside it, or give both files together."
        )
    if control.folder is not None:
        try:
            near = sorted((control.folder / wanted.parent).iterdir())
        except OSError:
            near = []
        for path in sorted(near, key=lambda path: path.name != wanted.name):
            if path.name.casefold() == wanted.name.casefold() and _inside(path, control.folder):
                return _decompressed(_read(path))
    raise InputError(f"{control.name} names '{name}', which is not there. Give that file with it.")


def is_workbook(data: bytes) -> bool:
    """Whether the bytes are an .xls, .xlsx or .ods file."""
    if not data.startswith(b"PK"):
        return data.startswith(b"\xd0\xcf\x11\xe0")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = set(archive.namelist())
    except (*_DAMAGE, ValueError):
        return False
    return "xl/workbook.xml" in names or names >= {"mimetype", "content.xml"}


def members(source: Source) -> list[Source]:
    """The files in a zip archive. zipfile reads no more of each than the size that it declares."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            _check_count(source.name, len(entries))
            limits.check_bytes(
                source.name, sum(entry.file_size for entry in entries), state="unpacks"
            )
            return [
                Source(entry.filename.replace("\\", "/"), _member(archive, entry), chosen=False)
                for entry in entries
                if not _is_litter(entry.filename)
            ]
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"{source.name} cannot be unpacked ({error}). Save it again.") from None


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # zipfile unpacks the other methods whole, whatever size the entry declares.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is not packed with the usual deflate method")
    with archive.open(entry) as stream:
        return _bounded(entry.filename, stream)


def _opened(file: File) -> list[Source]:
    if isinstance(file, Upload):
        limits.check_bytes(file.name, len(file.data), limits.MAX_UPLOAD_BYTES)
        return [Source(file.name, file.data)]
    if not isinstance(file, str | os.PathLike):
        raise InputError(
            f"Expected a file's path, not a {type(file).__name__}. "
            "For DataFrames use cross_from_frames."
        )
    path = Path(os.path.expanduser(file))  # noqa: PTH111  Path's own raises for an unknown user.
    try:
        if not path.is_dir():
            return [_read(path)]
        paths = [each for each in sorted(path.iterdir()) if each.is_file()]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    _check_count(str(path), len(paths))
    return [_read(each, chosen=False) for each in paths if not _is_litter(each.name)]


def _read(path: Path, chosen: bool = True) -> Source:
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as stream:
            data = stream.read() if path.is_file() else _bounded(path.name, stream)
    except FileNotFoundError:
        raise InputError(f"There is no file '{path}'. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return Source(path.name, data, path.parent, chosen)


def _unpacked(source: Source) -> list[Source]:
    if source.data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(source.data):
        result, total = [], 0
        for member in members(source):
            result.append(_decompressed(member))
            total += len(result[-1].data)
            limits.check_bytes(source.name, total, state="unpacks")
        if not result:
            raise InputError(f"{source.name} holds no files.")
        return result
    return [_decompressed(source)]


def _decompressed(source: Source) -> Source:
    for magic, opener in _COMPRESSED.items():
        if source.data.startswith(magic):
            try:
                with opener(io.BytesIO(source.data)) as stream:
                    data = _bounded(source.name, stream)
            except _DAMAGE as error:
                raise InputError(f"{source.name} is damaged ({error}). Save it again.") from None
            if data.startswith(tuple(_COMPRESSED)):
                raise InputError(f"{source.name} is compressed twice. Unpack it first.")
            return Source(source.name, data, source.folder, source.chosen)
    return source


def _bounded(name: str, stream: Any) -> bytes:
    held = io.BytesIO()
    while chunk := stream.read(2**24):
        held.write(chunk)
        limits.check_bytes(name, held.tell(), state="unpacks")
    return held.getvalue()


def _inside(path: Path, folder: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _is_litter(name: str) -> bool:
    return "__MACOSX" in name or PurePosixPath(name).name.startswith((".", "~$"))


def _check_count(name: str, count: int) -> None:
    if count > limits.MAX_FILES:
        raise InputError(f"{name} holds {count:,} files, past the limit of {limits.MAX_FILES:,}.")
