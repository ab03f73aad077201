"""The value of an input, as a term over the outputs of nodes.

Only products are taken apart, since glTF multiplies a factor, an image and the vertex colours. All else stays a node.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .plugs import Plug

_LUMINANCE = (0.2126, 0.7152, 0.0722)


class Operation(NamedTuple):
    kind: str  # Of a Vector Math node, or GREY, which makes one number of a colour.
    operands: tuple["Term", ...]


class Constant(NamedTuple):
    rgb: tuple[float, ...]


Term: TypeAlias = Constant | Plug | Operation
GREY = "GREY"


def constant(value: Any) -> Constant:
    return Constant((float(value),) * 3 if isinstance(value, int | float) else tuple(value)[:3])


ZERO, ONE = constant(0), constant(1)


def term_of(plug: Plug) -> Term:
    whole = _expanded(plug._replace(is_narrowed=False))
    if not plug.is_narrowed or plug.is_number:
        return whole
    if plug.socket.type == "VECTOR":
        return _operation("DOT_PRODUCT", whole, constant(1 / 3))
    return constant(float(np.dot(whole.rgb, _LUMINANCE))) if isinstance(whole, Constant) else Operation(GREY, (whole,))


def _expanded(plug: Plug) -> Term:
    node = plug.node
    if node is None or node.type in ("RGB", "VALUE"):
        return constant(plug.socket.default_value)
    if node.type == "LIGHT_PATH":
        return constant(plug.socket.identifier == "Is Camera Ray")
    if node.type == "MATH" and node.operation == "MULTIPLY" and not node.use_clamp:
        return product(term_of(plug.input(0)), term_of(plug.input(1)))
    keys: tuple[str | int, ...] = ()
    if node.type == "MIX" and node.data_type == "RGBA":
        keys = ("Factor_Float", "A_Color", "B_Color")
    elif node.type == "MIX_RGB":
        keys = (0, 1, 2)
    if keys and isinstance(amount := term_of(plug.input(keys[0])), Constant) and 0 <= amount.rgb[0] <= 1:
        a, b = (term_of(plug.input(key)) for key in keys[1:])
        # Clamping changes nothing between plain images and colours.
        is_clamped = getattr(node, "clamp_result", False) or getattr(node, "use_clamp", False)
        if not is_clamped or all(map(_is_within_one, (*factors(a), *factors(b)))):
            if node.blend_type == "MULTIPLY":
                return product(a, mixed(amount, ONE, b))
            if node.blend_type == "MIX":
                return mixed(amount, a, b)
    return plug


def _is_within_one(term: Term) -> bool:
    if isinstance(term, Constant):
        return 0 <= min(term.rgb) <= max(term.rgb) <= 1
    return isinstance(term, Plug) and term.node.type in ("TEX_IMAGE", "VERTEX_COLOR")


def factors(term: Term) -> tuple[Term, ...]:
    return term.operands if isinstance(term, Operation) and term.kind == "MULTIPLY" else (term,)


def product(*terms: Term) -> Term:
    """Return the product of the terms. Their constants become one, which comes first."""
    parts = [factor for term in terms for factor in factors(term)]
    fixed = constant(np.prod([ONE.rgb, *(part.rgb for part in parts if isinstance(part, Constant))], axis=0).tolist())
    rest = [part for part in parts if not isinstance(part, Constant)]
    if fixed == ZERO or not rest:
        return fixed
    operands = (fixed, *rest) if fixed != ONE else tuple(rest)
    return operands[0] if len(operands) == 1 else Operation("MULTIPLY", operands)


def plus(a: Term, b: Term) -> Term:
    if a == ZERO:
        return b
    return a if b == ZERO else _operation("ADD", a, b)


def inverse(term: Term) -> Term:
    return _operation("SUBTRACT", ONE, term)


def quotient(a: Term, b: Term) -> Term:
    return a if b == ONE else _operation("DIVIDE", a, b)


def clamped(term: Term) -> Term:
    return term if _is_within_one(term) else _operation("MINIMUM", _operation("MAXIMUM", term, ZERO), ONE)


def mixed(amount: Term, a: Term, b: Term) -> Term:
    return a if a == b else plus(product(inverse(amount), a), product(amount, b))


def _operation(kind: str, a: Term, b: Term) -> Term:
    if not (isinstance(a, Constant) and isinstance(b, Constant)):
        return Operation(kind, (a, b))
    if kind == "DOT_PRODUCT":
        return constant(float(np.dot(a.rgb, b.rgb)))
    if kind == "DIVIDE":
        return constant([x / y if y else 0 for x, y in zip(a.rgb, b.rgb)])
    return constant(getattr(np, kind.lower())(a.rgb, b.rgb).tolist())
