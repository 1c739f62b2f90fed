"""Calls, objects, dictionaries, strings, large integers, regular expressions and JSON."""

import json
import re
from dataclasses import dataclass


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@dataclass
class Point:
    x: float
    y: float

    def moved(self, step: float) -> "Point":
        return Point(self.x + step, self.y * 0.5 + step)


point = Point(0, 0)
for i in range(500000):
    point = point.moved(i % 7)
counts: dict[str, int] = {}
for i in range(500000):
    key = f"word{i * i % 10007}"
    counts[key] = counts.get(key, 0) + 1
text = json.dumps([{"name": name, "counts": [count, count / 3]} for name, count in sorted(counts.items())] * 10)
print(fibonacci(30), point, len(json.loads(text)), len(re.findall(r"word(\d*7)\b", text)))
print(pow(3, 2**1500, 10**600 + 7) % 1000, sum(sorted(i * 7919 % 100003 for i in range(500000))[::1000]))
