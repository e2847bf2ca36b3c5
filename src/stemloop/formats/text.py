"""Opening users' files, with failures turned into messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import IO

from xopen import xopen

from stemloop.errors import DataError, StemloopError

FilePath = str | PathLike[str]

_FOREIGN_STARTS = {
    "PK\x03\x04": "a spreadsheet, Word or zip file; export or unpack it as plain text",
    "\ufffd\ufffd\x11": "an old Excel or Word file; export it as plain text",
    "{\\rtf": "rich text; save it as plain text",
    "%PDF": "a PDF; save the data as plain text",
    "<": "an HTML or XML page, perhaps from a failed download; fetch the plain file",
}


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else str(path)


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Report a failure to read `path` as a DataError."""
    name = display_name(path)
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"{name}: no such file; check the path") from None
    except IsADirectoryError:
        raise DataError(f"{name}: this is a folder; name the files in it") from None
    except PermissionError:
        raise DataError(f"{name}: permission denied; make the file readable") from None
    except StemloopError:
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        raise DataError(f"{name}: the file is cut off or damaged ({error}); fetch it again") from None


@contextmanager
def open_text(path: FilePath) -> Iterator[IO[str]]:
    """A plain or compressed UTF-8 file, or standard input for "-"."""
    with reading(path), xopen(path, encoding="utf-8-sig", errors="replace", threads=0) as handle:
        yield handle


def refuse_foreign(line: str, name: str) -> None:
    """Refuse a file whose first line shows that it is not plain text."""
    for start, cause in _FOREIGN_STARTS.items():
        if line.lstrip().startswith(start):
            raise DataError(f"{name}: this is {cause}")
    if line.startswith("\ufffd\ufffd") or line[1:2] == "\0" or (line[:1] == "\0" and line[2:3] == "\0"):
        raise DataError(f"{name}: this is UTF-16 text; save it as UTF-8")
    if "\0" in line:
        raise DataError(f"{name}: this is a binary file; give plain or compressed text")


def numbered_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, without their line ends. An empty file is an error."""
    empty = True
    with open_text(path) as handle:
        for number, line in enumerate(handle, start=1):
            if line.strip():
                if empty:
                    refuse_foreign(line, display_name(path))
                empty = False
                yield number, line.rstrip("\n")
    if empty:
        raise DataError(f"{display_name(path)}: the file is empty; check the step that made it")
