"""A fixed amount of work, under thirty different functions."""

SOURCE = "def level_0(count): return sum(number % 7 for number in range(count))\n" + "".join(
    f"def level_{depth}(count): return level_{depth - 1}(count) + 1\n" for depth in range(1, 30))

exec(SOURCE + "for _ in range(30000): level_29(1000)", {})
