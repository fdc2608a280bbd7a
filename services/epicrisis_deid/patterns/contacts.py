"""Email addresses, URLs, network addresses, and phone, fax and pager numbers."""

from epicrisis_deid.patterns.parts import END, NO_UNIT, START, Rule, labelled, one_of, whole

# These are also words or abbreviations, so they need a path.
_BEFORE_PATH = [
    "at",
    "au",
    "ca",
    "cat",
    "ch",
    "de",
    "es",
    "eu",
    "health",
    "ie",
    "info",
    "io",
    "nz",
    "uk",
    "us",
]
_DOMAINS = ["com", "org", "net", "edu", "gov", "nhs.uk", "co.uk", *(f"{end}/" for end in _BEFORE_PATH)]
ANCHORS = ["@", "://", "www.", *(f".{domain}" for domain in _DOMAINS)]

_LABEL = r"[\w-]{1,63}"
_URL_TAIL = r"""(?:[.,;:!?')]{0,8}[^\s<>"\[\]|.,;:!?')])++"""

EMAILS_AND_URLS = [
    Rule(
        "CONTACT",
        rf"(?=@)(?<=(?P<lead>\w[\w.%+'-]{{0,127}}))@{_LABEL}(?:\.{_LABEL}){{1,8}}"
        r"(?<=\p{L}{2})",
    ),
    Rule("CONTACT", rf"(?=:)(?<=(?P<lead>(?i:https?|s?ftps?)))://{_URL_TAIL}"),
    Rule("CONTACT", rf"\b(?i:www)\.{_URL_TAIL}"),
    Rule(
        "CONTACT",
        rf"(?=\.(?:{'|'.join(_DOMAINS)}|{'|'.join(_DOMAINS).upper()})(?:(?<=/)|\b))"
        rf"(?<=(?P<lead>(?:{_LABEL}\.){{0,5}}[\w-]{{1,62}}\p{{L}}\d{{0,4}}))"
        rf"(?:\.(?:[a-z]{{2,6}}|[A-Z]{{2,6}})\b){{1,2}}(?::\d{{2,5}})?(?:(?:/|[?#](?=\w)){_URL_TAIL})?",
    ),
]

_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_HEX = "[0-9A-Fa-f]"
_HEXTETS = rf"{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{0,6}}"
_IPV6 = (
    rf"{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{7}}"
    rf"|(?={_HEX}{{3}}){_HEXTETS}::{_HEXTETS}(?:\.\d{{1,3}}){{0,3}}"
)
_MAC = rf"{_HEX}{{2}}(?:(?::{_HEX}{{2}}){{5}}|(?:-{_HEX}{{2}}){{5}})|{_HEX}{{4}}(?:\.{_HEX}{{4}}){{2}}"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}(?::\d{{2,5}})?(?!\w|\.\d)"

NETWORK_ADDRESSES = [
    # Section and version numbers have small parts.
    Rule("CONTACT", rf"{START}(?=[\d.]{{0,12}}\d{{3}}|10\.){_IPV4}{NO_UNIT}"),
    Rule("CONTACT", labelled("ip(?:v4)?(?: address)?", _IPV4)),
    Rule("CONTACT", whole(_IPV6, "[A-Fa-f:]{0,20}")),
    Rule("ID", whole(_MAC, "[A-Fa-f:.-]{0,16}"), sure_of_type=False),
]

_PHONE_LABELS = one_of("""
    (?:tele|cell_)?phone tel telf tlf tlfno tfno tel[eéè]fono?s? (?:tele)?fax mobile? m[oóò][bv]il handy
    cell_[:#] ph pager beeper bleep call_back rufnummer
""")
_NEXT_DIGIT = r"(?:(?:[ .-]|\) ?|(?<=\D\d{2,5}) ?/ ?| ?\(0?\)? ?)?\d)"
_PHONE_END = rf"(?:,? ?(?i:x|ext\.?|extension) ?\d{{1,5}})?(?![.,/:-]?\d){NO_UNIT}"
_NORTH_AMERICAN = (
    r"(?:(?<=(?P<lead>\())\d{3}\) ?-?\d{3}[ .-]?"
    r"|(?:1[ .-]\(\d{3}\) ?|(?:1[.-])?\d{3}[./-]\s?)\d{3}[.-]\n?"
    r"|[2-9]\d\d \d{3}[ -])\d{4}"
)
# Not a pH, nor the date on a fax.
_ANY_PHONE = rf"(?!\d\.\d|\d\d?[./-]\d\d?[./-]\d{{4}})\d{_NEXT_DIGIT}{{6,12}}{_PHONE_END}"
_BRITISH_OR_GERMAN = r"0(?:[1-9]\d{3} \d{3} ?\d{3}|20 \d{4} \d{4}|[1-9]\d{1,3} ?[/ ] ?\d{6,8})"

PHONES = [
    Rule("CONTACT", rf"(?<=(?<![\d+])(?P<lead>\((?=\+\d+\)).|\+))[1-9]{_NEXT_DIGIT}{{8,14}}{_PHONE_END}"),
    Rule("CONTACT", rf"{START}{_NORTH_AMERICAN}{_PHONE_END}", sure_of_type=False),
    Rule("CONTACT", labelled(_PHONE_LABELS, _ANY_PHONE, r"\(?")),
    Rule("CONTACT", labelled(one_of("pager beeper bleep ext durchwahl"), rf"\d{{4,6}}{END}{NO_UNIT}")),
    Rule("CONTACT", rf"{START}{_BRITISH_OR_GERMAN}{END}", sure_of_type=False),
]
