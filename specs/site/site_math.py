"""Typeset TeX as MathML while the site is built, so that a reader needs no network."""

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.util import logging

CONVERTER = LatexToMathML(fancy_error=False)


def typeset(translator, node):
    try:
        mathml = CONVERTER.convert_with_local_state(node.astext(), displaystyle=True)
    except LatexError as error:
        logging.getLogger(__name__).warning("cannot typeset: %s", error, location=node)
    else:
        translator.body.append(f'<div class="formula">{mathml}</div>')
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (typeset, None), (typeset, None))
    app.config.html_math_renderer = "mathml"
