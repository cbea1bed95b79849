"""Reads the recordings of perfhost and perf.

    recording = perfhost.open("perf.data")
    for sample in recording.samples():
        print(sample.time, sample.comm, sample.symbol)
    pandas.DataFrame(recording.table(["dso", "symbol"]))
"""

from ._native import Error, Frame, Recording, Sample, open

__all__ = ["Error", "Frame", "Recording", "Sample", "open"]
