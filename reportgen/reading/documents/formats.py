"""A document's own text, without its markup. A new format is one function and one entry in a table below.

Each format's library is imported only when a file needs it.
"""

import gc
import html
import re
from collections.abc import Callable

from msgspec import Struct, field

from reportgen.problems import Problem
from reportgen.reading.documents.conllu import read_conllu
from reportgen.reading.documents.legible import check_legible
from reportgen.reading.files import decoded, read_bytes, suffix

# Only formatting tags with well-formed attributes, so that "x<b and y>2" stays text.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BREAKING_TAG = re.compile(rf"</?(?:br|p|hr|div|li|ul|ol|h[1-6]|blockquote|table|t[rdh]){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|su[bp]){_ATTRIBUTES}", re.I)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def strip_stray_markup(text: str) -> str:
    """Remove the HTML that scraping leaves in plain text (`<br />`, `&amp;`), and a terminal's colours."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "<" in text:
        text = _BREAKING_TAG.sub(" ", text)
    if "<" in text:
        text = _INLINE_TAG.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def _plain(name: str, source: str) -> str:
    return strip_stray_markup(source)


def _html(name: str, source: str) -> str:
    from reportgen.reading.documents.markup import html_text

    return html_text(name, source)


def _markdown(name: str, source: str) -> str:
    from reportgen.reading.documents.markup import markdown_text

    return markdown_text(name, source)


def _xml(name: str, source: str) -> str:
    from reportgen.reading.documents.markup import xml_text

    return strip_stray_markup(xml_text(name, source))  # feeds and exports hold HTML as text


def _word(name: str, data: bytes) -> str:
    from reportgen.reading.documents.word import word_text

    text = word_text(name, data)
    gc.collect(0)  # its parts refer to each other, and hold megabytes that Python cannot see
    return text


def _pdf(name: str, data: bytes) -> str:
    from reportgen.reading.documents.pdf import pdf_text

    return pdf_text(name, data)


class Document(Struct, frozen=True):
    text: str
    line: int = 0
    """Where it starts, if its file holds several."""
    variables: dict[str, str] = field(default_factory=dict)


class DocumentFile(Struct, frozen=True, kw_only=True):
    digest: str
    encoding: str | None
    """None for a format that is not text."""
    documents: list[Document]


PLAIN = ("txt", "text", "")
_HTML = ("html", "htm", "xhtml")
_TEXT_READERS: dict[str, Callable[[str, str], str]] = {
    **dict.fromkeys(PLAIN, _plain),
    **dict.fromkeys(("md", "markdown"), _markdown),
    **dict.fromkeys(_HTML, _html),
    **dict.fromkeys(("xml", "tei"), _xml),
}
_BINARY_READERS: dict[str, Callable[[str, bytes], str]] = {"docx": _word, "pdf": _pdf}
READERS = {*_TEXT_READERS, *_BINARY_READERS, "conllu"}


def _documents(name: str, kind: str, source: str) -> list[Document]:
    if read := _TEXT_READERS.get(kind):
        return [Document(read(name, source))]
    found = list(read_conllu(name, source))
    return [Document(text, line if len(found) > 1 else 0, variables) for text, line, variables in found]


def read_file(root: str, name: str, encoding: str | None = None) -> DocumentFile | Problem:
    """A file's documents. A Problem is returned, since one file must not stop the rest."""
    try:
        data, digest = read_bytes(root, name)
        if read := _BINARY_READERS.get(kind := suffix(name)):
            return DocumentFile(digest=digest, encoding=None, documents=[Document(read(name, data))])
        source, used = decoded(name, data, encoding, is_html=kind in _HTML)
        check_legible(name, source)
        return DocumentFile(digest=digest, encoding=used, documents=_documents(name, kind, source))
    except Problem as problem:
        return problem
