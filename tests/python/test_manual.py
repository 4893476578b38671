"""The examples of the manual, and what the package says of itself."""

import doctest
import re
from pathlib import Path

import pytest
import vkeinsum as vk

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples(page, tmp_path, monkeypatch):
    """A page's `pycon` blocks are one session."""
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"^```pycon\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    session = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_every_public_name_has_a_docstring_and_is_in_the_manual():
    manual = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text()))
    public = {name: each for name, each in vars(vk).items() if not name.startswith("_")}
    assert [name for name, each in public.items() if callable(each) and not each.__doc__] == []
    assert sorted(set(public) - manual) == []
