#!/usr/bin/env python3
"""Times `spine lsp` from a keystroke in the motor sample to its findings, and to the proofs that follow.

Usage: keystrokes.py SPINE
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

MOTOR = Path(__file__).resolve().parent.parent / "sample" / "motor"
ROUNDS = 21
# The file, what is typed over what, and the finding that it leads to.
EDITS = [
    ("tables/price.dmn.yaml", "admin_fee", "admin_fe", "unknown-name"),
    ("tables/vehicle_groups.dmn.yaml", "group: 1", "group: x", "invalid-value"),
    ("rates.lib.yaml", "admin_fee", "admin_fe", "unknown-name"),
    ("tables/price.dmn.yaml", "max(discounted", "min(discounted", "invariant"),
]


class Editor:
    def __init__(self, spine: str) -> None:
        self.server = subprocess.Popen([spine, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.version = 0
        self.codes: dict[str, list[str]] = {}
        self.send({"id": 1, "method": "initialize", "params": {"rootUri": MOTOR.as_uri(), "capabilities": {}}})

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin is not None
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> None:
        assert self.server.stdout is not None
        length = int(self.server.stdout.readline().split(b":")[1])
        params = json.loads(self.server.stdout.read(length + 2)).get("params")
        if params is not None:
            self.codes[params["uri"]] = [found["code"] for found in params["diagnostics"]]

    def type(self, name: str, text: str, code: str | None) -> float:
        """The milliseconds until some file has that finding, or none has any."""
        self.version += 1
        document = {"uri": (MOTOR / name).as_uri(), "version": self.version}
        start = time.perf_counter()
        self.send(
            {
                "method": "textDocument/didChange",
                "params": {"textDocument": document, "contentChanges": [{"text": text}]},
            }
        )
        self.receive()
        while (code not in self.found()) if code else self.found():
            self.receive()
        return (time.perf_counter() - start) * 1000

    def found(self) -> set[str]:
        return {code for codes in self.codes.values() for code in codes}


def main(spine: str) -> None:
    editor = Editor(spine)
    for name, old, new, code in EDITS:
        text = (MOTOR / name).read_text()
        document = {"uri": (MOTOR / name).as_uri(), "version": 0, "languageId": "yaml", "text": text}
        editor.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        times = []
        # There is no pause, so each keystroke finds the last one's proofs still running.
        for _ in range(ROUNDS):
            times.append(editor.type(name, text.replace(old, new, 1), code))
            editor.type(name, text, None)
        print(f"{code} in {name}: median {statistics.median(times):.0f} ms, at most {max(times):.0f} ms")
    editor.server.kill()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
