"""Bytes in and out: limited in size, aware of gzip, and never half written."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from likely.errors import FileFormatError, TooLarge, suggestion

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 2**29
_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 2**24


def ending_of(path: FilePath) -> str:
    """The ending that names the format, in lower case: `.bif` for `ALARM.BIF.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122


def read_bytes(path: FilePath, limit: int = MAX_FILE_BYTES) -> bytes:
    """The content of a file, unpacked if it is gzipped, whatever its name."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs as much as a small read
            size = os.fstat(file.fileno()).st_size
            check_size(path, size, limit)
            content = _read_limited(path, file, limit, max(size + 1, 2**16))
        if not content.startswith(_GZIP_MAGIC):
            return content
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as unpacked:
            return _read_limited(path, unpacked, limit, min(64 * len(content), _CHUNK))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileFormatError(f"{path} is a damaged or truncated gzip file: {error}.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def _read_limited(path: FilePath, file: io.FileIO | gzip.GzipFile, limit: int, step: int) -> bytes:
    chunks, size = [], 0
    while chunk := file.read(step):
        size += len(chunk)
        check_size(path, size, limit)
        chunks.append(chunk)
    return b"".join(chunks)


def check_size(path: FilePath, size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise TooLarge(f"{path} is larger than the limit of {limit / 2**20:,.0f} MB, unpacked.")


def unreadable(path: FilePath, error: OSError) -> FileFormatError:
    """The error to raise when the system cannot open or read a file."""
    folder = Path(path).parent
    hint = ""
    if isinstance(error, FileNotFoundError) and folder.is_dir() and os.access(folder, os.R_OK):
        hint = suggestion(Path(path).name, [entry.name for entry in folder.iterdir()])
    return FileFormatError(f"Cannot read {path}: {error.strerror or error}.{hint}")


def decode(content: bytes) -> str:
    """Text in the encoding of its byte-order mark, else UTF-8, its XML header or Windows-1252."""
    if content.isascii():  # Most files are, and this spares them a slow import.
        return content.decode()
    from bs4.dammit import EncodingDetector, UnicodeDammit

    declared = EncodingDetector.find_declared_encoding(content[:200])
    encodings = ["utf-8", declared or "utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(content, user_encodings=encodings).unicode_markup or ""


def read_text(path: FilePath, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit))


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block has ended without an error.

    What is written is gzipped if the name ends in `.gz`. A link is followed, and a file that is
    replaced keeps its permissions.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise FileFormatError(f"Cannot write {path}: it is read-only, or not a plain file.")
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if os.fspath(path).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileFormatError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
