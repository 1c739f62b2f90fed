#!/usr/bin/env python3
"""A whole register allocator for MinIR, to start your own from. It keeps every variable in a slot.

It reads standard input and writes standard output. Needs PyYAML.
"""

import sys
from typing import Any

import yaml

Map = dict[str, Any]


class Target:
    def __init__(self, target: Map) -> None:
        self.classes: dict[str, Map] = target["classes"]
        self.aliases: dict[str, list[str]] = target.get("aliases", {})

    def registers(self, name: str) -> list[str]:
        """Those of a class, or else the one of that name."""
        if name not in self.classes:
            return [name]
        parts = self.classes[name].get("classes", [])
        return self.classes[name].get("registers", []) + [r for part in parts for r in self.registers(part)]

    def units(self, register: str) -> set[str]:
        return {register}.union(*(self.units(part) for part in self.aliases.get(register, [])))


def move(op: str, to: str, source: str) -> Map:
    return {"op": op, "defs": [to], "uses": [source]}


class Allocator:
    def __init__(self, target: Target, function: Map) -> None:
        self.target, self.function = target, function
        self.slots: dict[tuple[str, bool], int] = {}

    def slot(self, v: str, arriving: bool = False) -> str:
        """A phi has a second slot for the value that arrives, since all phis read before any writes."""
        number = self.slots.setdefault((v, arriving), len(self.slots))
        return f"{v}.slot{self.function.get('fixed_slots', 0) + number}"

    def parse(self, operand: str) -> tuple[str, list[str]]:
        """The variable, or "" if there is none, and the registers that may hold the operand."""
        v, _, place = operand.split("<")[0].partition(".")
        if v not in self.function["vars"] or place.startswith("slot"):
            return "", [operand.split("<")[0]]
        return v, self.target.registers(place or self.function["vars"][v])

    def assign(self, operands: list[str]) -> list[tuple[str, str]]:
        """Gives the operands registers that do not overlap, those with the fewest choices first."""
        parsed = [self.parse(operand) for operand in operands]
        taken: set[str] = set()
        for i in sorted(range(len(parsed)), key=lambda i: len(parsed[i][1])):
            v, choices = parsed[i]
            register = next(r for r in choices if len(choices) == 1 or not self.target.units(r) & taken)
            taken |= self.target.units(register)
            parsed[i] = v, [register]
        return [(v, registers[0]) for v, registers in parsed]

    def rewrite(self, op: Map) -> tuple[list[Map], list[Map]]:
        """Gives op its registers. Returns the reloads that go before it and the spills that go after."""
        uses = self.assign(op.get("uses", []))
        written = op.get("defs", []) + op.get("implicit_defs", [])
        if "tie" in op:
            written[0] = f"{self.parse(written[0])[0]}.{uses[op['tie']][1]}"
        defs = self.assign(written)
        placed = iter(defs + uses)
        for key in ("defs", "implicit_defs", "uses"):
            for i, (operand, (v, register)) in enumerate(zip(op.get(key, []), placed)):
                if v:
                    op[key][i] = f"{v}.{register}" + ("<dead>" if operand.endswith("<dead>") else "")
        reloads = [move("reload", f"{v}.{r}", self.slot(v)) for v, r in uses if v]
        return reloads, [move("spill", self.slot(v), f"{v}.{r}") for v, r in defs if v]

    def between_slots(self, phi: Map, to: str, source: str) -> list[Map]:
        through = f"{source.split('.')[0]}.{self.parse(phi['defs'][0])[1][0]}"
        return [move("reload", through, source), move("spill", to, through)]

    def run(self) -> None:
        blocks: list[Map] = self.function["bbs"]
        phis = {block["label"]: [op for op in block["ops"] if op["op"] == "phi"] for block in blocks}

        def edge(source: str, to: str, spills: list[Map]) -> str:
            """Adds a block on an edge, for what the last operation and the phis leave to do."""
            ops = list(spills)
            for phi in phis[to]:
                v = next(self.parse(use)[0] for use in phi["uses"] if use.endswith(f"<{source}>"))
                ops += self.between_slots(phi, self.slot(self.parse(phi["defs"][0])[0], True), self.slot(v))
            blocks.append({"label": f"edge-{len(blocks)}", "ops": ops + [{"op": "jump", "target": to}]})
            return blocks[-1]["label"]

        for block in list(blocks):
            ops: list[Map] = []
            spills: list[Map] = []
            for op in block["ops"]:
                if op["op"] == "phi":
                    v = self.parse(op["defs"][0])[0]
                    ops += self.between_slots(op, self.slot(v), self.slot(v, True))
                else:
                    ops += spills
                    reloads, spills = self.rewrite(op)
                    ops += reloads + [op]
            block["ops"], last = ops, ops[-1]
            for key in ("target", "fallthru"):
                if key in last:
                    last[key] = edge(block["label"], last[key], spills)
            if "targets" in last:
                last["targets"] = [edge(block["label"], to, spills) for to in last["targets"]]


def main() -> None:
    document: Map = yaml.load(sys.stdin.buffer, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for function in document["functions"]:
        Allocator(Target(document["target"]), function).run()
    yaml.dump(document, sys.stdout, getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False, default_flow_style=None, width=200)


if __name__ == "__main__":
    main()
