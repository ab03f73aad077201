"""The `<name><tag>` rule, and tags proposed from names."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, product

TAG = re.compile(r"[A-Z][A-Z0-9]{1,3}")
TAG_RULE = "A tag is a capital A-Z and then 1 to 3 capitals or digits, such as A1 or TR1."
COPY_SUFFIX = re.compile(r"\.\d{3,}$")
SEPARATORS = ("_", "-", " ")
_TAG_CHARACTERS = string.digits + string.ascii_uppercase
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_DIGITS = re.compile(r"([0-9]+)")


def split(label: str) -> tuple[str, str]:
    """Return the name and the tag. If the label breaks the rule, all of it is the name and the tag is empty."""
    tag = label[len(label.rstrip(_TAG_CHARACTERS)) :].lstrip(string.digits)
    if not 2 <= len(tag) <= 4:
        return label, ""
    name = label[: -len(tag)]
    if name.endswith(SEPARATORS):
        name = name[:-1]
    return (name, tag) if name else (label, "")


def join(name: str, tag: str) -> str:
    """Return the label that `split` takes apart into this name and tag."""
    runs_into_tag = name[len(name.rstrip(_TAG_CHARACTERS)) :].lstrip(string.digits)
    return f"{name}_{tag}" if runs_into_tag or name.endswith(SEPARATORS) else name + tag


def shortened(name: str, size: int) -> str:
    """Cut the name to `size` bytes of UTF-8."""
    return name.encode()[:size].decode(errors="ignore")


def unique(name: str, is_taken: Callable[[str], bool], mark: str = "") -> str:
    """Return the name or, while that is taken, `name_2`, `name_3` and so on. A `mark` is added in place of a number."""
    candidate = name
    number = 1
    while is_taken(candidate):
        number += 1
        candidate = join(candidate, mark) if mark else f"{name}_{number}"
    return candidate


def next_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return the name for a copy: `cobble_2` after `cobble`, and `cobble_3` after that."""
    first = re.sub(r"_\d+$", "", name)
    return unique(first if is_taken(first) else name, is_taken)


def natural(text: str) -> tuple[str, str]:
    """Return a sort key that puts A2 before A10."""
    if text.isalpha():
        return text, text
    parts = _DIGITS.split(text)
    parts[1::2] = [digits.zfill(12) for digits in parts[1::2]]
    return "".join(parts), text


def shared_prefix(names: Sequence[str]) -> str:
    """Return a first word that most of many names have, such as `default_`, and that so tells them not apart."""
    words = Counter(found[0] for name in names if (found := re.match(r"[^\W_]+[_ -](?=[^\W\d_])", name)))
    word, count = words.most_common(1)[0] if words else ("", 0)
    return word if (count >= 8 and count >= 0.8 * len(names)) or count == len(names) >= 3 else ""


class TagProposer:
    """Hands out tags that recall a name and are not taken."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = set(taken)
        # Each initial's numbered tags are walked once, so that thousands of like names take linear time.
        self._numbered: dict[str, Iterator[str]] = {}
        self._any = chain.from_iterable(_numbered(first, size) for size in (1, 2, 3) for first in _TAG_CHARACTERS[10:])

    def propose(self, name: str) -> str:
        plain = unicodedata.normalize("NFKD", COPY_SUFFIX.sub("", name)).encode("ascii", "ignore").decode()
        words = [word.upper() for word in _WORD.findall(plain)]
        letters = "".join(words).lstrip(string.digits)[:8] or "P"
        first = letters[0]
        if first not in self._numbered:
            self._numbered[first] = chain(_numbered(first, 1), _numbered(first, 2))
        for tag in chain(_recalling(words, letters), self._numbered[first], self._any):
            if tag not in self.taken:
                self.taken.add(tag)
                return tag
        raise AssertionError("The limit on ids is below the number of tags.")


def _recalling(words: list[str], letters: str) -> Iterator[str]:
    """Yield tags that recall the name, the best first: its initials, then its first letter with later ones."""
    initials = "".join(word.lstrip("0") if word.isdigit() else word[0] for word in words).lstrip(string.digits)
    if len(initials) > 1:
        yield initials[:3]
        yield initials[0] + initials[-1]
        yield from (initials[0] + words[-1][0] + letter for letter in words[-1][1:4] if words[-1].isalpha())
    for size in (1, 2):
        for rest in combinations(letters[1:6], size):
            yield letters[0] + "".join(rest)


def _numbered(first: str, size: int) -> Iterator[str]:
    return (first + "".join(rest) for rest in product(_TAG_CHARACTERS[1:] + "0", repeat=size))
