"""Makes functions that live for a moment, each at the address of the last."""
import time

SOURCE = """
def outer_{0}():
    inner_{0}()
def inner_{0}():
    for _ in range(20000):
        pass
outer_{0}()
"""

number = 1000
while time.thread_time() < 0.5:
    number += 1
    names = {}
    exec(SOURCE.format(number), names)
    names.clear()
