"""Bytes from disk within the limits, and text from bytes."""

import codecs
import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from reportgen.problems import Problem, shorten
from reportgen.reading import limits
from reportgen.reading.archives import read_member

UTF8 = "utf-8"
# A Western letter, a punctuation mark or an emoji with ASCII on both sides.
_LONE_SOUND = re.compile(r"(?<![^\0-\x7f])[\xa0-\u017f\u2010-\u2122\U0001f300-\U0001faff](?![^\0-\x7f])")
# Browsers read Latin-1 as windows-1252, which has quotes and œ in place of its control codes.
_WINDOWS_EXTRAS = {code: bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(0x80, 0xA0)}


def suffix(name: str) -> str:
    """The format's extension, in lower case and without `.gz`."""
    if name.endswith(".txt") and len(name) > len(".txt"):  # each of very many files asks several times
        return "txt"
    stem, _, extension = name.lower().removesuffix(".gz").rpartition(".")
    return extension if stem and extension.isalpha() else ""


def stem(name: str) -> str:
    base = name.rpartition("/")[2]
    base = base[:-3] if base.lower().endswith(".gz") else base
    return base.rpartition(".")[0] if suffix(base) else base


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into a Problem."""
    try:
        yield
    except (Problem, MemoryError):
        raise
    except RecursionError as error:
        raise Problem(f"{name}: past the nesting limit. Save it with a flatter structure.") from error
    except Exception as error:
        detail = str(error).partition("\n")[0][:160]
        detail = "" if " at 0x" in detail or not detail else f" ({detail})"
        raise Problem(f"{name}: not readable as {kind}{detail}. Repair it, or save it again.") from error


def read_bytes(root: str, name: str) -> tuple[bytes, str]:
    """A file's content, unpacked if it is gzipped, and the SHA-256 of the file as stored."""
    try:
        with open(os.path.join(root, name), "rb", buffering=0) as file:
            limits.check_size(name, size := os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "file size")
            data = file.read(size + 1)  # `readall` alone makes three more calls to the system
            data += b"" if len(data) == size else file.readall()
    except OSError as error:
        with parsing(name, "a member of a zip archive"):
            member = read_member(os.path.join(root, name))
        if member is None:
            raise Problem(f"{name}: {error.strerror}. Check that the file is there and readable.") from error
        data = member
    digest = sha256(data).hexdigest()
    if name[-3:].lower() == ".gz":
        with parsing(name, "gzip"), gzip.open(io.BytesIO(data)) as packed:
            # Seeking unpacks without keeping, so refusing an oversized file costs no memory.
            limits.check_size(
                name, packed.seek(limits.UNPACKED_BYTES + 1), limits.UNPACKED_BYTES, "unpacked size"
            )
            packed.seek(0)
            data = packed.read()
    return data, digest


def check_archive(name: str, data: bytes) -> None:
    if zipfile.is_zipfile(io.BytesIO(data)):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        limits.check_size(name, size, limits.UNPACKED_BYTES, "unpacked size")


class Decoded(NamedTuple):
    text: str
    encoding: str


def _line_after(text: str) -> int:
    return len(re.findall(r"\r\n?|\n", text)) + 1


def _is_damaged_utf8(data: bytes) -> bool:
    """Whether much of what is not ASCII is sound UTF-8, which in other encodings is a rare accident."""
    text = data.decode(errors="surrogateescape")
    stray = len(text) - len(data.decode(errors="ignore"))
    sound = len(text) - stray - len(text.encode("ascii", "ignore"))
    return (
        data.startswith(codecs.BOM_UTF8) or sound >= 2 * stray or 16 * len(_LONE_SOUND.findall(text)) >= stray
    )


def _is_plainly_utf8(data: bytes) -> bool:
    """A study in a legacy encoding often has some newer files too, which that encoding would garble."""
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return data.startswith(codecs.BOM_UTF8) or (
        beyond_ascii > 3 and "\ufffd" not in text and "\0" not in text
    )


def _refusal(name: str, error: UnicodeDecodeError, encoding: str, advice: str) -> Problem:
    line = _line_after(error.object[: error.start].decode(encoding, "replace"))
    return Problem(f"{name}: line {line} has a byte (0x{error.object[error.start]:02X}) that {advice}")


def _as_told(name: str, data: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(data.decode(encoding), codecs.lookup(encoding).name.removesuffix("-sig"))
    except UnicodeDecodeError as error:
        advice = f"is not {encoding}. Correct that line, or the encoding in reportgen.toml."
        raise _refusal(name, error, encoding, advice) from None
    except (LookupError, ValueError):
        raise Problem(
            f'reportgen.toml: no encoding is called "{shorten(encoding)}". Name one such as "cp1251".'
        ) from None


def _as_detected(name: str, data: bytes, is_html: bool) -> Decoded:
    # UTF-16 without a byte order mark is often valid UTF-8 too, so NUL bytes leave the choice open.
    if b"\0" not in data:
        try:
            return Decoded(data.decode(), UTF8)
        except UnicodeDecodeError as error:
            # A detector would take it for a legacy encoding, and garble every accent in it.
            if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and _is_damaged_utf8(data):
                advice = (
                    "is not UTF-8, unlike the rest. Correct that line, or set encoding in reportgen.toml."
                )
                raise _refusal(name, error, UTF8, advice) from None
    from bs4.dammit import UnicodeDammit

    result = UnicodeDammit(data, is_html=is_html)
    return Decoded(result.unicode_markup or "", result.original_encoding or UTF8)


def decoded(name: str, data: bytes, encoding: str | None = None, is_html: bool = False) -> Decoded:
    """The text, and the encoding that it was read in: the one given, or else the one detected."""
    encoding = None if encoding and _is_plainly_utf8(data) else encoding
    text, used = _as_told(name, data, encoding) if encoding else _as_detected(name, data, is_html)
    if b"\0" in data and "\0" in text:  # bytes are far quicker to search
        line = _line_after(text.partition("\0")[0])
        raise Problem(
            f"{name}: not text, since line {line} holds binary data. Save it as UTF-8 text, or move it away."
        )
    if used != UTF8 and codecs.lookup(used).name == "iso8859-1":
        text = text.translate(_WINDOWS_EXTRAS)
    text = text.removeprefix("\ufeff")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, used)


def decode(name: str, data: bytes, encoding: str | None = None) -> str:
    return decoded(name, data, encoding).text


def read_text(root: str, name: str, hashes: dict[str, str], encoding: str | None = None) -> str:
    data, hashes[name] = read_bytes(root, name)
    return decode(name, data, encoding)
