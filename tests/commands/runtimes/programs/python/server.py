"""Works, waits and makes system calls until it is ended, or for so many rounds."""
import itertools
import os
import sys
import time


def compute():
    for _ in range(200000):
        pass


def rest():
    time.sleep(0.005)


def ask_kernel():
    os.getpgid(0)


def serve():
    open("ready", "w").close()
    for _ in range(int(sys.argv[1])) if len(sys.argv) > 1 else itertools.count():
        compute()
        rest()
        ask_kernel()


serve()
