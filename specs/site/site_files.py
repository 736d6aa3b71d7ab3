"""Give a page to each source file or folder that the manual links to.

A link to something that is not there is left alone, and Sphinx then reports it.
"""

import html
from pathlib import Path
from urllib.parse import unquote

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from sphinx import addnodes
from sphinx.util.osutil import relative_uri

linked = set()


def page_of(app, path):
    return f"files/{path.relative_to(app.srcdir).as_posix()}"


def href(app, from_page, path):
    return relative_uri(f"{from_page}.html", f"{page_of(app, path)}.html")


def point_links_at_files(app, doctree):
    page = app.env.docname
    kinds = (addnodes.download_reference, addnodes.pending_xref)
    for link in list(doctree.findall(lambda node: isinstance(node, kinds))):
        if link.get("refdomain") == "doc":
            continue
        path = (Path(app.srcdir, page).parent / unquote(link["reftarget"])).resolve()
        if path.exists() and path.is_relative_to(app.srcdir):
            linked.add(path)
            text = link[0].children
            link.replace_self(nodes.reference("", "", *text, refuri=href(app, page, path)))


def pages_for(app, path):
    page, title = page_of(app, path), html.escape(path.name)
    if path.is_dir():
        entries = sorted(each for each in path.iterdir() if each.name != "__pycache__")
        for entry in entries:
            yield from pages_for(app, entry)
        items = (f'<li><a href="{href(app, page, e)}">{html.escape(e.name)}</a>' for e in entries)
        body = f"<ul>{''.join(items)}</ul>"
    elif path.suffix == ".png":
        picture = app.outdir / page
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(path.read_bytes())
        body = f'<img src="{title}" alt="{title}">'
    else:
        lexer = find_lexer_class_for_filename(path.name) or TextLexer
        body = highlight(path.read_text(encoding="utf-8"), lexer(), HtmlFormatter())
    yield page, {"title": title, "body": f"<h1>{title}</h1>{body}"}, "page.html"


def file_pages(app):
    for path in sorted(linked):
        yield from pages_for(app, path)


def setup(app):
    # Before Sphinx would copy each file as a download.
    app.connect("doctree-read", point_links_at_files, priority=400)
    app.connect("html-collect-pages", file_pages)
