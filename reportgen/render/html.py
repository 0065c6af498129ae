"""Self-contained HTML pages."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup, escape

from reportgen.render import theme
from reportgen.report.charts import PALETTE
from reportgen.report.document import Block, Downloads, Report, Widget, walk, widget_json
from reportgen.report.prose import Prose
from reportgen.report.templates import asset, cited_entries, environment, reference_line
from reportgen.report.text import plain, spans

CARRIED_BYTES = 600_000
_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "tex": "text/x-tex", "zip": "application/zip"}
_SPANS = {
    "term": '<i class="term" dir="auto">{text}</i>',
    "upright": '<i class="term upright" dir="auto">{text}</i>',
    "group": '<bdi class="group g{detail}">{text}</bdi>',
    "strong": '<b dir="auto">{text}</b>',
    "best": "<b>{text}</b>",
    "code": "<code>{text}</code>",
    "quote": "“<bdi>{text}</bdi>”",
    "excerpt": "<bdi>{text}</bdi>",
    "link": '<a href="{detail}">{text}</a>',
    "cite": '<a href="#ref-{detail}">{text}</a>',
    "formula": '<span class="formula">{text}</span>',
}


def _span(kind: str, detail: str, words: str) -> str:
    if kind == "text":
        return words and escape(words)
    if kind == "term" and max(words, default="") > "\u052f":  # past Cyrillic, scripts have no italics
        kind = "upright"
    if kind == "link" and not detail.startswith(("#", "../")):  # the page may travel without its files
        detail = "#downloads"
    return _SPANS[kind].format(text=escape(words), detail=escape(detail))


def prose(text: str) -> Markup:
    return Markup("".join(_span(*each) for each in spans(text)))


def notes(source: str) -> Markup:
    """The author's Markdown. Raw HTML stays text, and nothing is loaded from elsewhere."""
    if not source.strip():
        return Markup()
    import markdown
    import nh3

    converter = markdown.Markdown(extensions=["tables", "fenced_code"])
    converter.preprocessors.deregister("html_block")
    converter.inlinePatterns.deregister("html")
    # An image would be a request to elsewhere, or a broken link, so its description stands in.
    body = re.sub(r'<img alt="([^"]*)"[^>]*>', r"\1", converter.convert(source))
    body = re.sub(r"<(/?)h[1-6]>", r"<\1h2>", body)
    return Markup(
        nh3.clean(
            body,
            tags=nh3.ALLOWED_TAGS - {"img"},
            url_schemes={"http", "https", "mailto"},
            url_relative="deny",
        )
    )


def _inline_svg(svg: bytes, name: str, alt: str) -> Markup:
    """The figure with the page's colours, and with ids that no other figure has."""

    def adapt(tags: str) -> str:
        tags = re.sub(r' id="[\w.]+_\d+"', "", tags)
        tags = re.sub(r"font-family: [^;\"]*;? ?", "", tags)
        for reference in (' id="', 'href="#', "url(#"):
            tags = tags.replace(reference, f"{reference}{name}-")
        for variable, colour in theme.COLOURS.items():
            tags = tags.replace(colour, f"var(--{variable})")
        return tags

    source = svg.decode()
    box = re.search(r'viewBox="([^"]*)"', source)
    assert box is not None
    # Only tags are adapted: the labels between them are the user's text.
    parts = re.split(r"(>[^<>]*</t(?:ext|span)>)", source[source.index("</defs>") + len("</defs>") :])
    parts[::2] = adapt("\0".join(parts[::2])).split("\0")
    body = "".join(parts)
    opening = f'<svg viewBox="{box[1]}" role="img" aria-label="{escape(plain(alt))}">'
    return Markup(opening + re.sub(r">\n\s*<", "><", body))


def _embedded_json(data: Mapping[str, Any]) -> Markup:
    return Markup(widget_json(data).decode())


@cache
def _jinja() -> Environment:
    filters = {"prose": prose, "plain": plain, "notes": notes, "json": _embedded_json, "svg": _inline_svg}
    jinja = environment(filters, autoescape=True)
    swatches = "".join(f".g{number}{{--group:{colour}}}" for number, colour in enumerate(PALETTE))
    jinja.globals.update(style=Markup(asset("style.css") + swatches), asset=lambda name: Markup(asset(name)))
    return jinja


def _carried(report: Report, files: Mapping[str, bytes]) -> dict[str, str]:
    """The downloads that fit inside the page, smallest first, as data addresses."""
    names = [name for block in walk(report.sections) if isinstance(block, Downloads) for name in block.files]
    carried, room = {}, CARRIED_BYTES
    for name in sorted(names, key=lambda name: (name != "paper.zip", len(files[name]))):
        if len(files[name]) <= room:
            room -= len(files[name])
            kind = _MEDIA_TYPES[name.rpartition(".")[2]]
            carried[name] = f"data:{kind};base64,{b64encode(files[name]).decode()}"
    return carried


def study_page(report: Report, svgs: Mapping[str, bytes], files: Mapping[str, bytes]) -> bytes:
    references = {key: reference_line(entry) for key, entry in cited_entries(report.methods).items()}
    widgets = sorted({block.name for block in walk(report.sections) if isinstance(block, Widget)})
    page = _jinja().get_template("study.html.j2")
    return page.render(
        report=report,
        svgs=svgs,
        references=references,
        widgets=widgets,
        files=files,
        carried=_carried(report, files),
        say=Prose("frame"),
    ).encode()


def index_page(entries: list[Any], say: Prose) -> bytes:
    return _jinja().get_template("index.html.j2").render(entries=entries, say=say).encode()


def fragment(blocks: list[Block]) -> str:
    """Paragraphs and tables without a page around them, for a notebook."""
    return _jinja().get_template("fragment.html.j2").render(blocks=blocks, svgs={})
