"""Our own stories, solved again from the numbers of the question in the order that it gives them.

Where a story can be told forwards, it is, so that a rearranged formula is checked and not copied.
"""

import re
from fractions import Fraction


def value(expression):
    """By the shunting-yard algorithm, in exact fractions."""
    rank = {"(": 0, "+": 1, "-": 1, "*": 2, "/": 2}
    numbers, waiting = [], []

    def settle(down_to):
        while waiting and rank[waiting[-1]] >= down_to:
            b, a = numbers.pop(), numbers.pop()
            numbers.append({"+": a + b, "-": a - b, "*": a * b, "/": a / b}[waiting.pop()])

    for token in re.findall(r"\d+|\S", f"({expression})"):
        if token.isdigit():
            numbers.append(Fraction(token))
        elif token == ")":
            settle(1)
            waiting.pop()
        else:
            settle(rank[token] or 3)
            waiting.append(token)
    [result] = numbers
    return result


def count(*amounts):
    """The last of some amounts, none of which can be a fraction or less than nothing."""
    assert all(amount >= 0 and amount.denominator == 1 for amount in amounts), amounts
    return amounts[-1]


def _archive(x, first, second, third, times, unscanned, pay):
    left = count(x / pay / 2 - first)
    return count(left / 2 - second) - third - third * times == unscanned


def _budget(x, had, grant, parks, fees, lighting, districts):
    after_parks = count(count((had + grant) * 3 / 4) - parks)
    return x * districts == count(after_parks / 2) + fees - lighting


def _harbor(x, start, came, left, times, autumn_came, autumn_left):
    after_summer = count(start + came - left) + times * came - left - left
    return x == count(after_summer) + autumn_came - autumn_left


def _mill(x, one, other, damp, wheat, flour, had, donated, price, transport):
    ground = count(count(one + other - damp) * flour / wheat)
    return flour < wheat and x + transport == price * count(ground + had - donated)


def _regions(x, north, more, times, fewer, returned, earning):
    sold = [north, north + more, times * (north + more), count(times * (north + more) - fewer)]
    return x == earning * (sum(sold) - returned)


def _survey(x, sent, silent, cats, dogs, both, for_neither, for_both, mailing):
    neither = count(sent - silent - count(cats - both) - count(dogs - both) - both)
    return x == neither * for_neither + both * for_both + mailing


def _wheels(x, vehicles, wheels, earning, fee):
    tricycles = count((x + fee) / earning)
    return 3 * tricycles + 2 * count(vehicles - tricycles) == wheels


# Whether x answers the story.
STORIES = {
    "depot": lambda x, held, more, out: x + out == held + more,
    "nursery": lambda x, seeds, each, pots: x + each * pots == seeds,
    "prize": lambda x, people, prize, tax: x * people + tax == prize,
    "posters": lambda x, ordered, price, cancelled: x + cancelled * price == ordered * price,
    "olive_oil": lambda x, liters, each, sold: (x + sold) * each == liters,
    "arcade": lambda x, tomas, fewer, times: x + fewer == times * tomas,
    "library": lambda x, given, bought, now: count(x - given) + bought == now,
    "election": lambda x, cast, lead: x - count(cast - x) == lead,
    "traders": lambda x, coins, shells, held: x == count(held / coins) * shells,
    "image": lambda x, rows, each, black: x + black == rows * each,
    "yeast": lambda x, times, removed, left: x * times - removed == left,
    "ferry": lambda x, single, both_ways: x == single + both_ways + both_ways,
    "museum": lambda x, r, s, adults, children, costs: x + costs == r * adults + s * children,
    "reservoir": lambda x, held, days, came, went, leak: (
        x + leak + days * went == held + days * came
    ),
    "orchard": lambda x, a, b, bruised, each, price: count(x / price) * each + bruised == a + b,
    "podcast": lambda x, first, times, fewer: (
        x == first * (1 + times) + count(first * times - fewer)
    ),
    "wheels": _wheels,
    "charity": lambda x, raised, more: x == count(raised / 3) + more,
    "servers": lambda x, one, other, gone, added: count(one - gone - x) == other + added + x,
    "recycling": lambda x, jars, bottles, got, bad, cracked: (
        count((x + cracked) / jars) * bottles + bad == got
    ),
    "printers": lambda x, n, r, s, fee, delivery: x == n * r - (n * s + fee + delivery),
    "forest": lambda x, trees, birches, times: x + count(x / times) + birches == trees,
    "newsletter": lambda x, gained, lost, more, end: count((x + gained) * 2 - lost) + more == end,
    "fence": lambda x, length, less, cost: x == cost * (2 * length + 2 * count(length - less)),
    "bakery": lambda x, loaves, cakes, c, r, d, s, ingredients, wages: (
        2 * x + ingredients + wages == count(loaves - c) * r + count(cakes - d) * s
    ),
    "harbor": _harbor,
    "regions": _regions,
    "mill": _mill,
    "tournament": lambda x, r, s, gold, silver, lost, their_gold, their_silver: (
        x == (gold - their_gold) * r + (silver - their_silver) * s - lost
    ),
    "budget": _budget,
    "hatchery": lambda x, trout, salmon, r, s, c, d, carp, sold: (
        2 * x + sold == count(trout * r - c) + count(salmon * s - d) + carp
    ),
    "furniture": lambda x, stock, boxes, r, tables, s, stools, t, rusty: (
        2 * x + rusty + tables * s + stools * t == stock + boxes * r
    ),
    "survey": _survey,
    "power": lambda x, a, windy, b, calm, used, contract, t, u: (
        count((x - contract * t) / u) + contract + used == a * windy + b * calm
    ),
    "archive": _archive,
    "airline": lambda x, sold, first, r, business, s, t, refunded: (
        count((x + refunded - first * r - business * s) / t) + first + business == sold
    ),
}


def is_right(row):
    answer = Fraction(row["answer"])
    if value(row["expression"]) != answer:
        return False
    if row["condition"] == "bare":
        return value(row["question"].split("\n")[1]) == answer
    numbers = map(Fraction, re.findall(r"\d+", row["question"]))
    return STORIES[row["template"]](answer, *numbers)


def problem(row):
    return tuple(sorted(re.findall(r"\d+", row["expression"])))
