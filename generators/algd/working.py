"""Worked solutions, by the methods taught at school."""

from collections.abc import Iterator
from itertools import zip_longest

from gmpy2 import mpz


def work_out(operation: str, a: str, b: str, decimals: int | None) -> Iterator[str]:
    if operation == "add":
        return _add(a, b)
    if operation == "sub":
        return _subtract(a, b)
    if operation == "mul":
        return _multiply(a, b)
    return _divide(a, b, decimals, wants_remainder=operation == "mod")


def _columns(a: str, b: str) -> Iterator[tuple[int, int]]:
    return zip_longest(map(int, a[::-1]), map(int, b[::-1]), fillvalue=0)


def _number(digits_from_the_right: list[int]) -> str:
    return "".join(map(str, digits_from_the_right[::-1])).lstrip("0") or "0"


def _add(a: str, b: str) -> Iterator[str]:
    yield "Add column by column, from the right."
    digits, carry = [], 0
    for upper, lower in _columns(a, b):
        total = upper + lower + carry
        line = f"{upper} + {lower}{' + 1' * carry} = {total}"
        carry = total // 10
        digits.append(total % 10)
        yield f"{line}: write {digits[-1]}{', carry 1' * carry}."
    if carry:
        yield "Write the last carry, 1."
    yield f"The sum is {_number([*digits, carry])}."


def _subtract(a: str, b: str) -> Iterator[str]:
    is_negative = (len(a), a) < (len(b), b)
    if is_negative:
        yield f"{b} is larger than {a}, so take {a} from it and put a minus sign in front."
        a, b = b, a
    yield "Subtract column by column, from the right."
    digits, borrow = [], 0
    for upper, lower in _columns(a, b):
        taken = f"{lower}{' - 1' * borrow}"
        digits.append((upper - lower - borrow) % 10)
        borrow = int(upper < lower + borrow)
        line = f"{upper + 10 * borrow} - {taken} = {digits[-1]}"
        yield f"{'Borrow 10. ' * borrow}{line}: write {digits[-1]}."
    yield f"The difference is {'-' * is_negative}{_number(digits)}."


def _multiply(a: str, b: str) -> Iterator[str]:
    if len(a) < len(b):
        a, b = b, a
    yield f"Multiply {a} by each digit of {b}, from the right, and keep a running total."
    total = mpz(0)
    for place, factor in enumerate(map(int, b[::-1])):
        if not factor:
            yield "The digit 0 adds nothing."
            continue
        steps, digits, carry = [], [], 0
        for digit in map(int, a[::-1]):
            product = digit * factor + carry
            steps.append(f"{digit} * {factor}{f' + {carry}' if carry else ''} = {product}")
            carry = product // 10
            digits.append(product % 10)
        partial = _number([*digits, carry])
        yield f"By {factor}: {', '.join(steps)}. That makes {partial}."
        shifted = partial + "0" * place
        if place:
            yield f"Shift it and add: {total} + {shifted} = {total + mpz(shifted)}."
        total += mpz(shifted)
    yield f"The product is {total}."


def _divide(a: str, b: str, decimals: int | None, wants_remainder: bool) -> Iterator[str]:
    # One place more than is asked for decides the rounding.
    places = decimals + 1 if decimals else 0
    digits, divisor = a + "0" * places, mpz(b)
    first = min(len(a), len(b))
    yield f"Use long division, starting with {a[:first]}."
    quotient, left = [], mpz(a[: first - 1] or 0)
    for place in range(first - 1, len(digits)):
        if place == len(a):
            yield "Put the decimal point, and go on with zeros."
        held = 10 * left + int(digits[place])
        times, left = divmod(held, divisor)
        quotient.append(str(times))
        brought = f"Bring down {digits[place]}. " * (place >= first)
        taking = f"{times} * {b} = {held - left}, and {held} - {held - left} = {left}"
        yield f"{brought}{b} goes into {held} {times} time{'s' * (times != 1)}: {taking}."
    whole = mpz("".join(quotient))
    if decimals:
        yield f"That gives {_decimal(whole, places)}, and its last digit decides the rounding."
        yield f"The quotient is {_decimal((whole + 5) // 10, decimals)}."
    else:
        yield f"The remainder is {left}." if wants_remainder else f"The quotient is {whole}."


def _decimal(scaled: mpz, places: int) -> str:
    text = str(scaled).zfill(places + 1)
    return f"{text[:-places]}.{text[-places:]}"
