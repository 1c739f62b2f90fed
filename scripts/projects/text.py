"""Print 20 MB that compress about as well as prose, the same each time."""

import itertools
import random

chance = random.Random(1)
words = ["".join(chance.choices("eeetttaaooiinnsshrdlcumwfgypb", k=chance.randint(2, 9))) for _ in range(20000)]
weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
lines = [" ".join(chance.choices(words, cum_weights=weights, k=5)) for _ in range(100000)]
print("\n".join(chance.choices(lines, k=600000)))
