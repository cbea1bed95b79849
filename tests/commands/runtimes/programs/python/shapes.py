"""Spends time in each kind of function. Only `spin` loops, and each caller has one true stack."""
import asyncio
import ctypes
import functools
import os
import threading
import time


def spin(seconds=0.06):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(2000):
            pass


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper


class Shop:
    """A string may have anything.

def decoy():
    """

    def __init__(self):
        spin()

    class Till:
        @logged
        def ring(self):
            def add_up():
                spin()  # The line of add_up.
            add_up()


def numbers():
    for number in range(3):
        spin(0.02)
        yield number


def relay():
    yield from numbers()


async def fetch():
    for _ in range(3):
        spin(0.02)
        await asyncio.sleep(0)


async def serve():
    await fetch()


def called_back():
    spin()


def through_c():
    ctypes.CDLL("./callback.so").c_outer(ctypes.CFUNCTYPE(None)(called_back))


def größe():
    spin()


def 計算():
    spin()


def descend(depth):
    return descend(depth - 1) if depth else spin()


def in_thread():
    spin()


def in_child():
    spin(0.15)


def main():
    spin(0.1)
    Shop().Till().ring()
    sum(relay())
    asyncio.run(serve())
    through_c()
    sorted([1], key=lambda _: spin())
    größe()
    計算()
    descend(60)
    threads = [threading.Thread(target=in_thread) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if os.fork() == 0:
        in_child()
        os._exit(0)
    os.wait()


main()
