"""Plots on other people's machines."""

import io
import warnings

import matplotlib
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

from maskshap.report.canvas import label, own_settings

HOSTILE = {
    "backend": "module://absent",
    "text.usetex": True,
    "text.parse_math": False,
    "font.family": "No Such Font",
    "savefig.dpi": 3,
    "axes.facecolor": "black",
}


def drawn(name):
    with own_settings([name]) as notes:
        figure, picture = Figure(figsize=(2, 1)), io.BytesIO()
        figure.add_subplot().set_title(label(name))
        figure.savefig(picture, format="png")
    return picture.getvalue(), notes


@pytest.fixture
def matplotlibs_own_fonts(monkeypatch):
    own = [f for f in font_manager.fontManager.ttflist if matplotlib.get_data_path() in f.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)


def test_a_users_settings_change_no_pixel_and_are_left_as_they_were(monkeypatch):
    expected = drawn("fee_in_US$ & 5%")
    for key, value in HOSTILE.items():
        monkeypatch.setitem(matplotlib.rcParams, key, value)
    assert drawn("fee_in_US$ & 5%") == expected
    assert matplotlib.rcParams["text.usetex"]


@pytest.mark.usefixtures("matplotlibs_own_fonts")
def test_a_character_outside_the_usual_font_gets_one_that_has_it():
    # DejaVu Sans lacks both, and STIX has both. Two boxes would look the same.
    (first, notes), (second, _) = drawn("の"), drawn("\u210a")
    assert (notes, first == second) == ([], False)
    with own_settings(["の"]):
        assert len(matplotlib.rcParams["font.family"]) == 2


@pytest.mark.usefixtures("matplotlibs_own_fonts")
def test_a_name_that_no_font_has_gets_a_note_and_no_warning(caplog):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        _, [note] = drawn("年龄")
    assert '"年龄", so the plots show boxes' in note
    assert caplog.messages == []
