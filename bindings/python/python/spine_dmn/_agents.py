"""Spine's own agents: Anthropic, OpenAI, Azure, Ollama, or any program."""

from dataclasses import dataclass

from . import _native
from ._source import StrPath


@dataclass(frozen=True)
class Request:
    """What to ask one agent."""

    node: str
    agent: str
    """The path of its file, from the workflow's folder."""
    facts: str
    """What it may see, as JSON."""
    schema: str
    """The JSON Schema of its answer."""
    is_draft: bool
    """Whether the answer is only advice to a person."""
    is_review: bool
    """Whether the result of a review is wanted. It then has no agent, and its answer must be supplied."""


@dataclass(frozen=True)
class Reply:
    """What a model said, before the gate. The record keeps who said it."""

    text: str
    model: str
    prompt_sha256: str


class Agent:
    """The agent that a file describes."""

    def __init__(self, path: StrPath) -> None:
        self._native = _native.Agent(path)

    def ask(self, request: Request) -> Reply:
        """Waits for its answer. Raises `AgentError` if none comes."""
        return Reply(*self._native.ask(request.facts, request.schema, None))
