"""`nnfinance.explore`. The notebook's tests run it in a real kernel."""

import inspect
import sys

import pytest

import nnfinance
from nnfinance.report import sliders, style
from nnfinance.report.teaching.pictures import PICTURES


@pytest.fixture
def shown(monkeypatch):
    pictures = []
    monkeypatch.setattr(sliders, "in_a_notebook", lambda: True)
    monkeypatch.setattr(style.Picture, "show", lambda picture: pictures.append(picture))
    return pictures


@pytest.mark.parametrize("name", PICTURES)
def test_each_setting_has_a_control_that_starts_at_the_default_and_ends_within_the_range(name, shown, monkeypatch):
    widgets = pytest.importorskip("ipywidgets", reason='needs pip install -e ".[notebook]"')
    made = []
    monkeypatch.setattr(widgets, "interact", lambda show, **controls: made.append((show, controls)))
    nnfinance.explore(name)
    [(show, controls)] = made
    assert list(controls) == list(inspect.signature(PICTURES[name]).parameters)
    show(**{key: control.value for key, control in controls.items()})
    assert "With" not in shown[0].get_suptitle()

    for key, control in controls.items():
        if hasattr(control, "options"):
            show(**{key: control.options[-1]})
        elif hasattr(control, "base"):
            show(**{key: control.base**control.min})
            assert (control.base**control.min, control.base**control.max) == PICTURES[name].ranges[key]
        elif key != "seed":
            show(**{key: control.min})
            assert (control.min, control.max) == PICTURES[name].ranges[key]


def test_without_ipywidgets_the_picture_shows_with_what_to_install(shown, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    nnfinance.explore("teach_step")
    assert (len(shown), "install ipywidgets" in caplog.text) == (1, True)


def test_any_other_name_gets_the_choices():
    with pytest.raises(ValueError, match="teach_descent"):
        nnfinance.explore("ma2021_fig02")
