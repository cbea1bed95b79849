"""Makes calls of under a millisecond for so many seconds, and prints each one's percentage."""
import random
import sys
import time


def work(count):
    for _ in range(count):
        pass


def heavy(size):
    work(6 * size)


def medium(size):
    work(3 * size)


def light(size):
    work(size)


times = dict.fromkeys([heavy, medium, light], 0.0)
sizes = random.Random(1)
while time.thread_time() < float(sys.argv[1]):
    for function in times:
        size = sizes.randrange(500, 3000)
        start = time.thread_time()
        function(size)
        times[function] += time.thread_time() - start
for function, own in times.items():
    print(function.__name__, 100 * own / sum(times.values()))
