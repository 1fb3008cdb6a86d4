"""A workflow with agents and people, a model that misbehaves, and the processes that run them on loopback."""

import json
import socket
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import write

KEY = "a-key-that-no-history-may-hold"
INSTRUCTIONS = "Instructions that no history may hold"

WORKFLOW = """name: refund
version: VERSION
input_data: {order: {schema: order.json}, letter: {schema: letter.json}}
lifecycle:
  outcomes: [{node: approval, when: {action: refuse}, then: held, reason: refused}]
nodes:
  - {id: reading, edge: {agent: model.yaml, sees: [letter]}, gate: {schema: reading.json}}
  - {id: offer, decision: offer.dmn.yaml, inputs: [order, reading]}
  - id: approval
    decision: approval.dmn.yaml
    inputs: [offer]
    requires_human: {when: {action: refer}}
    decided_by: Manager
    draft: {agent: model.yaml}
    ai_may_draft: [note]
  - {id: payment, decision: payment.dmn.yaml, inputs: [approval]}
"""
OFFER = """id: offer
version: VERSION
outputs: [amount]
rules:
  - {when: {reading.cause: broken}, then: {amount: {expression: order.total * VERSION}}}
  - {when: {reading.cause: unwanted}, then: {amount: 0}}
"""
APPROVAL = """id: approval
version: 1
outputs:
  - {name: action, values: [pay, refer, refuse]}
  - {name: amount, expression: offer.amount}
  - {name: parts, type: integer, expression: "1"}
rules:
  - {when: {offer.amount: "<= 0"}, then: {action: refuse}}
  - {when: {offer.amount: "(0..100)"}, then: {action: pay}}
  - {when: {offer.amount: ">= 100"}, then: {action: refer}}
"""
PAYMENT = "id: payment\nversion: 1\noutputs: [{name: each, expression: approval.amount / approval.parts}]\n"


def deploy(folder, model, version):
    """An offer is the order's total times the version."""
    folder.mkdir(exist_ok=True)
    settings = {"provider": "openai", "name": "mock", "endpoint": model.url, "api_key": KEY}
    return write(
        folder,
        workflow_yaml=WORKFLOW.replace("VERSION", str(version)),
        offer_dmn_yaml=OFFER.replace("VERSION", str(version)),
        approval_dmn_yaml=APPROVAL,
        payment_dmn_yaml=PAYMENT,
        model_yaml={"name": "reader", "instructions": {"inline": INSTRUCTIONS}, "model": settings},
        order_json={"type": "object", "required": ["total"], "properties": {"total": {"type": "number", "minimum": 0}}},
        letter_json={"type": "string"},
        reading_json={
            "type": "object",
            "required": ["cause"],
            "properties": {"cause": {"enum": ["broken", "unwanted"]}},
        },
    )


class Model(ThreadingHTTPServer):
    """The words of a letter say how it behaves."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = Counter()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A worker that is killed hangs up."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        facts = json.loads(request["messages"][-1]["content"])
        letter = facts.get("letter")
        self.server.calls[letter] += 1
        if letter is None:
            message = {"content": "No draft" if facts["recommendation"]["amount"] == 777 else '{"note": "Pay it"}'}
        elif "down" in letter or ("busy" in letter and self.server.calls[letter] == 1):
            return self.answer(503, {"error": {"message": "busy"}})
        elif "refusal" in letter:
            message = {"content": None, "refusal": "I will not"}
        else:
            cause = "unwanted" if "unwanted" in letter else "broken"
            message = {"content": "It broke" if "prose" in letter else json.dumps({"cause": cause})}
        return self.answer(200, {"model": "mock", "choices": [{"message": message, "finish_reason": "stop"}]})

    def answer(self, status, body):
        text = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def worker_command(folder, address, queue):
    return [
        sys.executable,
        "-m",
        "spine_dmn.temporal",
        "--workflows",
        folder,
        "--address",
        address,
        "--task-queue",
        queue,
    ]


class Processes:
    """Whatever is started is killed at the end."""

    def __init__(self):
        self.all = []

    def start(self, command, **options):
        """Waits for its first line, and gives the process and that line."""
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.all.append(process)
        line = process.stdout.readline()
        assert line, f"{command} did not start"
        return process, line

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.all:
            process.kill()
            process.communicate()
