"""Runs Spine's workflows as Temporal's. The workflow type is SpineCase."""

import argparse
import asyncio
import logging
import signal
import sys
from datetime import timedelta

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from ..errors import SpineError
from . import Deployment

_SHUTDOWN = timedelta(seconds=20)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m spine_dmn.temporal", description=__doc__)
    parser.add_argument("--workflows", required=True, metavar="DIR", help="every workflow in or below it")
    parser.add_argument("--address", required=True, metavar="HOST:PORT", help="Temporal's server")
    parser.add_argument("--task-queue", required=True, metavar="NAME")
    parser.add_argument("--namespace", metavar="NAME", help="by default TEMPORAL_NAMESPACE, or else `default`")
    parser.add_argument("--allow", action="append", default=[], metavar="LINT", help="as for `spine check`")
    return parser.parse_args()


async def _serve(deployment: Deployment, arguments: argparse.Namespace) -> None:
    # TLS and API keys come from Temporal's own variables and profiles.
    settings = ClientConfig.load_client_connect_config()
    settings["target_host"] = arguments.address
    if arguments.namespace:
        settings["namespace"] = arguments.namespace
    client = await Client.connect(**settings)

    loop, is_stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(is_stopping.set))
    async with deployment.worker(client, arguments.task_queue, graceful_shutdown_timeout=_SHUTDOWN):
        print(f"working on the task queue {arguments.task_queue} at {arguments.address}", flush=True)
        await is_stopping.wait()


def main() -> int:
    arguments = _arguments()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        deployment = Deployment(arguments.workflows, allow=[lint for one in arguments.allow for lint in one.split(",")])
    except SpineError as error:
        print(error, file=sys.stderr)
        return 2
    try:
        asyncio.run(_serve(deployment, arguments))
    except RuntimeError as error:
        print(f"error: cannot work with Temporal at {arguments.address}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
