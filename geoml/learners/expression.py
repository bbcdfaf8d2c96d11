"""The text of a formula, read into a tree of arithmetic.

`simpleeval` walks the text's syntax tree and never runs it. Here it may use only numbers, names,
our operators and our functions, and each of those only builds a node of the tree. A saved model
predicts from the tree alone.
"""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import pi
from unicodedata import normalize

import simpleeval

from geoml.messages import InputError, listing, suggestion
from geoml.predictors import OPERATIONS, Constant, Input, Operation, Predictor
from geoml.reading.names import closest_columns

MOST_CHARACTERS = 2000
MOST_OPERATIONS = 100  # keeps the tree shallow enough to be saved, read and evaluated by recursion

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.USub: "negative",
}
FUNCTIONS = {name: name for name in OPERATIONS if name not in OPERATORS.values()} | {"log": "ln"}
ALLOWED = f"It may hold numbers, names, + - * / ^, brackets and {', '.join(sorted(FUNCTIONS))}."

# Signs as papers print them, and the full-width forms of a Chinese keyboard.
FULL_WIDTH = {code: normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
SIGNS = str.maketrans({"^": "**", "²": "**2", "³": "**3", "×": "*", "·": "*", "÷": "/", "−": "-"})


def parse(text: str, inputs: Sequence[str], constants: Mapping[str, float]) -> Predictor:
    """Turn an expression into a predictor on the columns `inputs`. It must use every constant."""
    source, quoted = _as_python(text)
    spelled = {normalize("NFKC", name): name for name in constants}  # as Python's parser reads them
    unused = set(constants)

    def named(node: ast.Name) -> Predictor:
        if node.id in spelled:
            unused.discard(spelled[node.id])
            return Constant(float(constants[spelled[node.id]]))
        return Constant(pi) if node.id == "pi" else _column(quoted.get(node.id, node.id), inputs)

    try:
        syntax = ast.parse(source, mode="eval").body
        nodes = ast.walk(syntax)
        if sum(isinstance(n, ast.BinOp | ast.UnaryOp | ast.Call) for n in nodes) > MOST_OPERATIONS:
            raise InputError(f"the expression has over {MOST_OPERATIONS} operations. Shorten it.")
        tree = _evaluator(named).eval(source, syntax)
    except simpleeval.FunctionNotDefined as error:
        hint = suggestion(error.func_name, FUNCTIONS)
        raise InputError(
            f"'{quoted.get(error.func_name, error.func_name)}' is no function. {hint} "
            "A product needs its *, and a column with its unit goes in backticks: `Depth (m)`."
        ) from None
    except simpleeval.InvalidExpression:
        raise InputError(f"'{text}' is not plain arithmetic. {ALLOWED}") from None
    except (SyntaxError, RecursionError, OverflowError):
        raise InputError(
            f"cannot read '{text}'. Give only the right-hand side, close every bracket, write * "
            "for each product, and put a column whose name has spaces or signs in backticks."
        ) from None
    if unused:
        raise InputError(f"the expression does not use {listing(sorted(unused))}. Remove that.")
    return tree


def columns_of(tree: Predictor) -> list[int]:
    """The positions of the inputs that an expression reads."""
    if isinstance(tree, Operation):
        return sorted({j for argument in tree.arguments for j in columns_of(argument)})
    return [tree.column] if isinstance(tree, Input) else []


def _as_python(text: str) -> tuple[str, dict[str, str]]:
    """Rewrite the text in Python's syntax. Also return the placeholders of quoted columns."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression has over {MOST_CHARACTERS} characters. Shorten it.")
    parts, quoted = re.split("`([^`]+)`", text), {}
    parts[::2] = [part.translate(FULL_WIDTH).translate(SIGNS) for part in parts[::2]]
    for i in range(1, len(parts), 2):
        quoted[f"_quoted_{i}"], parts[i] = parts[i], f"_quoted_{i}"
    source = " ".join(" ".join(parts).split())
    # Python would skip the rest as a comment, and so read the point 1#DB as the number 1.
    return source.replace("#", "?"), quoted


def _evaluator(named: Callable[[ast.Name], Predictor]) -> simpleeval.SimpleEval:
    operators = {sign: partial(_operation, name) for sign, name in OPERATORS.items()}
    evaluator = simpleeval.SimpleEval(
        operators | {ast.UAdd: lambda argument: argument},
        {word: partial(_operation, name) for word, name in FUNCTIONS.items()},
        named,
        allowed_attrs={},
    )
    kept = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in kept} | {ast.Constant: _number}
    return evaluator


def _operation(name: str, *arguments: Predictor) -> Operation:
    if len(arguments) != (needed := OPERATIONS[name].nin):
        raise InputError(f"{name} takes {needed} in its brackets, and has {len(arguments)}.")
    return Operation(name, arguments)


def _number(node: ast.Constant) -> Constant:
    if isinstance(node.value, bool) or not isinstance(node.value, int | float):
        raise InputError(f"{node.value!r} is not a number. A column's name goes in backticks.")
    return Constant(float(node.value))


def _column(name: str, inputs: Sequence[str]) -> Input:
    found = closest_columns(name, inputs)
    if len(found) > 1:
        raise InputError(f"'{name}' could be {listing(found)}. Give its whole name, in backticks.")
    if not found:
        raise InputError(
            f"'{name}' is not a numeric input. {suggestion(name, inputs)} "
            "A constant that is to be fitted needs a value under `start`."
        )
    return Input(inputs.index(found[0]))
