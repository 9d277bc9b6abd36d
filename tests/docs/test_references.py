"""The documents' links lead somewhere, and the names and limits that they give are the code's."""

import re

import pytest

from nnfinance.numerics.limits import LIMITS
from tests.docs.pages import MODULES, PAGES, ROOT, load


def anchors(file):
    """Give each heading as GitHub writes it in a link."""
    headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors(target)


def test_every_name_in_the_text_exists():
    text = "".join(page.partition("## Changelog")[0] for page in PAGES.values())
    names = re.findall(rf"`({'|'.join(MODULES)}|gradcheck)\.(?!py`)(\w+)", text)
    assert names
    assert [name for module, name in names if not hasattr(load(f"nnfinance/{module}"), name)] == []


@pytest.mark.parametrize("page", ["walkthrough.md", "nnfinance/README.md"])
def test_each_linked_test_exists(page):
    links = re.findall(r"\[`(test_\w+)`\]\((?:\.\./)?(.*?)\)", PAGES[page])
    assert links
    assert [name for name, file in links if not hasattr(load(file), name)] == []


def test_the_table_of_limits_has_the_size_of_each():
    table = PAGES["nnfinance/README.md"].partition("## Limits")[2].partition("\n## ")[0]
    numbers = re.findall(r"\d+(?:,\d{3})*", table.replace(" MB", ",000,000"))
    assert [name for name, (_, most, _) in LIMITS.items() if f"{most:,}" not in numbers] == []
