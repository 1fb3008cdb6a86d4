"""The Python in the README and the manual, run as a reader would."""

import pytest

from support import run_page


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/frames.md"])
def test_the_examples_run(tmp_path, page):
    run_page(page, tmp_path)
