"""stored_stacks.py STORE [LABEL...] prints the samples of a SQLite store, by SQL alone.

Each line has a count, a period, and the labels' values and the functions, with ";" between them.
"""

import sqlite3
import sys

store = sqlite3.connect(sys.argv[1], timeout=60)
for series, stack, samples, period in store.execute(
        "SELECT series, stack, samples, period FROM sums").fetchall():
    labels = dict(store.execute("SELECT name, value FROM labels WHERE series = ?", [series]))
    frames = store.execute("SELECT function FROM stack_frames WHERE stack = ? ORDER BY depth DESC",
                           [stack])
    print(samples, period,
          ";".join([labels.get(name, "") for name in sys.argv[2:]] + [row[0] for row in frames]))
