"""The manual as a site. `tox -e docs` builds it, and any warning fails the build.

The source folder is the whole checkout, so a relative link means on the site what it means in the
checkout. The site loads nothing from the network.
"""

import shutil
import sys
from pathlib import Path

import maskshap

sys.path.insert(0, str(Path(__file__).parent))

project = "maskshap"
release = maskshap.__version__
extensions = ["myst_parser", "site_api", "site_files", "site_math"]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "specs/**.md", "validation/**.md"]
exclude_patterns = [".*", "build"]  # or Sphinx would walk through every environment
myst_heading_anchors = 4
myst_fence_as_directive = ["math"]
smartquotes = False  # they would turn --flag into a dash
highlight_language = "text"

html_theme = "furo"
html_title = "maskshap"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_copy_source = False

NAVIGATION = {
    "Start": ["specs/README", "CHANGELOG"],
    "Guides": ["specs/guides/**"],
    "Reference": ["specs/reference/**"],
    "Evidence": ["validation/README", "validation/**"],
    "Formulas": ["specs/formulas/**"],
}


def add_navigation(app, page, source):
    if page == root_doc:
        for caption, patterns in NAVIGATION.items():
            lines = ["```{toctree}", ":hidden:", ":glob:", f":caption: {caption}", *patterns, "```"]
            source[0] += "\n\n" + "\n".join(lines)


def add_front_page(app, error):
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_navigation)
    app.connect("build-finished", add_front_page)
