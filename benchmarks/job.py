"""Time one function on some cases: `python -m benchmarks.job MODULE FUNCTION CASE.npz ...`.

It runs in the peers' environments too, so it needs only NumPy. Imports are not timed.
"""

import json
import sys
import time
from importlib import import_module

import numpy as np


def main(module: str, name: str, *files: str) -> None:
    function = getattr(import_module(f"benchmarks.{module}"), name)
    rows = []
    for index, file in enumerate(files):
        case = {key: value if value.ndim else value.item() for key, value in np.load(file).items()}
        start = time.process_time()
        result = function(**case)
        rows.append({"case": index, "seconds": time.process_time() - start, **(result or {})})
    print(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
