"""Expressions through Python's own parser."""

import ast
import operator
import re

_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


def subvalues(text):
    """The exact value of every subexpression; the whole's comes last."""
    found = []

    def visit(node):
        if isinstance(node, ast.Constant):
            found.append(node.value)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            found.append(-visit(node.operand))
        else:
            found.append(_OPERATIONS[type(node.op)](visit(node.left), visit(node.right)))
        return found[-1]

    visit(ast.parse(text, mode="eval").body)
    return found


def value(text, modulus=None):
    exact = subvalues(text)[-1]
    return exact % modulus if modulus else exact


def is_right(row):
    request, text = row["question"].split("\n")
    modulus = re.search(r"modulo (\d+)", request)
    return row["answer"] == str(value(text, modulus and int(modulus[1])))


def problem(row):
    return re.sub(r"[()]", "", row["expression"])
