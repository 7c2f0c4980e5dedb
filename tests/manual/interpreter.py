"""Runs each line of stdin, Python source as a JSON string, and answers with its traceback or with null."""

import json
import os
import sys
import traceback

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # so that what a block prints is not taken for an answer
sys.path[0] = os.getcwd()
names = {"__name__": "__main__"}
for line in sys.stdin:
    try:
        exec(compile(json.loads(line), "the page", "exec"), names)
        failure = None
    except Exception:
        failure = traceback.format_exc()
    print(json.dumps(failure), file=answers, flush=True)
