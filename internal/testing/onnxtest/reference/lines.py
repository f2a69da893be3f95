"""The references' side of the tests' protocol: a line of JSON in, a line out."""

import json
import sys
from collections.abc import Callable
from typing import Any

Handler = Callable[[Any], object]


def serve(commands: dict[str, Callable[[str], Handler]]) -> None:
    """Run the command named on the command line, with the path that follows it."""
    handle = commands[sys.argv[1]](sys.argv[2])
    for line in sys.stdin:
        print(json.dumps(handle(json.loads(line))), flush=True)
