"""What the rules are built from."""

from typing import NamedTuple


class Rule(NamedTuple):
    type: str
    pattern: str
    sure_of_type: bool = True
    """False for a shape that several types share, where the model's opinion is the better one."""


def one_of(words: str) -> str:
    """Alternatives, written apart by white space. `_` stands for an optional separator."""
    return "(?:" + "|".join(words.split()).replace("_", r"[ .\n-]{0,2}") + ")"


START = r"(?<![^\W_]|\d[.,/-])"
END = r"(?![^\W_]|[.,/-]\d)"

_UNITS = one_of("""
    mg mcg ug μg g gr kg lbs? ml cc dl mmol meq iu ui ie units? unidades unitats einheiten mm cm mmhg bpm
    kcal cal cgy gy copies copias còpies kopien cells células cfu ufc kbe tablets? tabs? hours? hrs horas
    minutes? minutos days días weeks semanas months meses
""")
# A unit's word may also open the next field: "Unit 4", "cc: Dr Lee".
NO_UNIT = rf"(?! ?(?:%|/ ?(?i:[mμud]?l\b|mm)|(?i:{_UNITS})\b(?!:| \d)))"

NUMBER_WORD = one_of("numbers? num nos? nr nummer n[uú]m(?:ero)? n_[º°] id")
_FILLER = rf"(?i:{NUMBER_WORD}|is|was|es|és|ist|lautet)[ \t.:#)-]{{1,12}}"
_GAP = rf"[ \t.:#=*()-]{{0,12}}(?:{_FILLER}){{0,2}}(?::\s{{1,12}})?"


def labelled(labels: str, value: str, lead: str = "") -> str:
    """A value that follows one of the labels. The value is checked first, since that fails sooner."""
    return rf"(?={value})(?<=\b(?i:{labels}){_GAP}(?P<lead>{lead})){value}"


def whole(pattern: str, lead: str) -> str:
    """A shape that may have `lead` before its first digit, checked from where it starts."""
    return rf"(?<=(?<![^\W_])(?=(?P<whole>{pattern})(?![^\W_])){lead})"
