"""`mammobench app`."""

import os
import subprocess
import sys
from argparse import Namespace
from typing import NoReturn

from mammobench.core.methods.adopting import read_methods
from mammobench.core.methods.backbones import named_backbones
from mammobench.core.storage import PACKAGE


def serve(args: Namespace) -> NoReturn:
    command = [sys.executable, "-m", "streamlit", "run", str(PACKAGE / "app.py")]
    options = {
        "server.port": args.port,
        "server.address": args.address,
        "server.headless": args.no_browser or None,
    }
    command += [f"--{name}={value}" for name, value in options.items() if value is not None]
    if args.methods:
        read_methods(args.methods)  # so that a fault shows here, and not to a visitor
        os.environ["MAMMOBENCH_METHODS"] = args.methods
    if named_backbones(args.backbone):
        os.environ["MAMMOBENCH_BACKBONE"] = args.backbone
    if args.scheduler:
        os.environ["MAMMOBENCH_SCHEDULER"] = args.scheduler
    if os.name == "nt":  # where exec would hand the console back while the server runs
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
