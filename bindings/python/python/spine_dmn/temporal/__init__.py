"""Spine's cases as Temporal workflows. `python -m spine_dmn.temporal` runs a worker."""

from ._case import SpineCase
from ._converter import data_converter
from ._worker import Deployment

__all__ = ["Deployment", "SpineCase", "data_converter"]
