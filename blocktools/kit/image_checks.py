"""Refusing an image that is damaged or too large."""

from ..base import limits
from ..image.images import TYPES, stated_size
from .findings import InputError, refusal


def unreadable(place: object, reason: str = "") -> InputError:
    cause = f"It cannot be read as an image{f': {reason}' if reason else ''}."
    return refusal("bad-image", place, cause, f"Save it again as one of {', '.join(TYPES)}.")


def check_size(width: int, height: int, place: object) -> None:
    if max(width, height) > limits.IMAGE_SIDE:
        cause = f"The image is {width:,} x {height:,} pixels, and the limit is {limits.IMAGE_SIDE:,} a side."
        raise refusal("too-large", place, cause, "Scale it down, or split it into several kits.")


def check_header(data: bytes, place: object) -> None:
    """Refuse an image file that states no size, or too large a one."""
    if not all(size := stated_size(data)):
        raise unreadable(place)
    check_size(*size, place)
