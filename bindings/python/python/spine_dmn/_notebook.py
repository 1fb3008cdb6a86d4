"""Showing a report in a notebook."""

import html


def framed(page: str) -> str:
    """The page keeps its styles to itself, and can run nothing."""
    # Without this, a link to one of its own sections would load the notebook into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width: 100%; height: 40em; border: 0; resize: vertical"
    return f'<iframe sandbox title="Spine report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
