"""Arithmetic through `decimal`, and carries worked a column at a time as on paper."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext


def parse(row):
    return re.match(r"What is (\d+) (\S+) (\d+)\?", row["question"]).groups()


def answer(row):
    a, symbol, b = parse(row)
    with localcontext(prec=len(a) + len(b) + 30, rounding=ROUND_DOWN):
        a, b = Decimal(a), Decimal(b)
        if "Round half up to 4 decimal places" in row["question"]:
            return f"{(a / b).quantize(Decimal('0.0001'), ROUND_HALF_UP):f}"
        work = {
            "+": a.__add__,
            "-": a.__sub__,
            "*": a.__mul__,
            "/": a.__truediv__,
            "//": a.__floordiv__,
            "%": a.__mod__,
        }
        return f"{work[symbol](b):f}"


def is_right(row):
    return row["answer"] == answer(row)


def problem(row):
    a, symbol, b = parse(row)
    return (symbol, *sorted([a, b])) if symbol in "+-*" else (symbol, a, b)


def labels(row):
    a, symbol, b = parse(row)
    found = {
        "a": a,
        "b": b,
        "unique_digits_a": len(set(a)),
        "unique_digits_b": len(set(b)),
        "zeros_a": a.count("0"),
        "zeros_b": b.count("0"),
    }
    carries = _carries(a, symbol, b)
    return found | (carries if symbol in "+-" else dict.fromkeys(carries))


def _carries(a, symbol, b):
    width = max(len(a), len(b))
    upper, lower = sorted([a.zfill(width), b.zfill(width)], reverse=True)
    columns = dict.fromkeys(["base_add", "make_carry", "make_sum_9", "carry_out"], "")
    carry = run = cascade = 0
    for x, y in zip(map(int, upper[::-1]), map(int, lower[::-1]), strict=True):
        if symbol == "+":
            base, makes, passes, out = x + y, x + y >= 10, x + y == 9, x + y + carry >= 10
        else:
            base, makes, passes, out = x - y, x < y, x == y, x - y - carry < 0
        run = run + 1 if passes and carry else 0
        cascade, carry = max(cascade, run), int(out)
        for name, value in zip(columns, (base % 10, makes, passes, out), strict=True):
            columns[name] += str(int(value))
    columns = {name: text[::-1] for name, text in columns.items()}
    return columns | {"cascade": cascade, "carries": columns["carry_out"].count("1")}
