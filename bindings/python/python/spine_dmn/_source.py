"""Where a policy comes from."""

import os
from dataclasses import dataclass

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    path: str
    files: tuple[tuple[str, str], ...] | None = None
    """The path and the text of each, once they have been read."""
    as_of: str | None = None
