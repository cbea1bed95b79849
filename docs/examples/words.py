"""Counts words, as something to profile."""

from collections import Counter


def make_text(seed: int) -> str:
    return " ".join(f"Word{number * seed % 997}" for number in range(20_000))


def count_words(text: str) -> Counter[str]:
    return Counter(word.lower() for word in text.split())


def main() -> None:
    print(sum(len(count_words(make_text(seed))) for seed in range(150)))


main()
