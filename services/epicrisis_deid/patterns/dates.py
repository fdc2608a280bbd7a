"""Full dates, years of birth, and the ages of infants and of those over 89."""

from epicrisis_deid.patterns.parts import END, NO_UNIT, START, Rule, labelled, one_of

_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_ORDINAL = r"(?i:st|nd|rd|th|º)?"
_MONTH_NAMES = one_of("""
    january february march april may june july august september october november december
    enero febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre
    gener febrer març maig juny juliol agost setembre novembre desembre
    januar jänner februar märz maerz mai juni juli oktober dezember
""")
_SHORT_MONTHS = one_of("jan feb mar apr jun jul aug sept? oct nov dec ene abr ago dic mär mrz okt dez")
_NAMED_MONTH = rf"(?i:{_MONTH_NAMES}|{_SHORT_MONTHS}\.?)"
_OF = r"\s(?i:of\s|del?\s|d')?"
_ZONE = r"(?:Z|[+-](?:0\d|1[0-4]):?[034][05])"
_ISO_TIME = rf"(?:T\d\d(?::?\d\d){{1,2}}(?:[.,]\d{{1,9}})?{_ZONE}?| \d\d:\d\d:\d\d(?:\.\d{{1,9}})? ?{_ZONE})?"
_COMPACT_TIME = rf"(?:T?(?:[01]\d|2[0-3])(?:[0-5]\d){{1,2}}(?:\.\d{{1,4}})?{_ZONE}?)?"
_BORN = one_of("""
    born(?:_in)? d_o_b y_o_b birth(?:_year)? nacid[oa]_en nació_en nacimiento nascu(?:t|da)_(?:el|l'any)
    naixement geb(?:oren|urtsjahr)? jahrgang jg
""")
_DAY_FIRST = rf"{_DAY}(?:/{_MONTH}/|-{_MONTH}-|\. ?{_MONTH}\. ?)"
_MONTH_FIRST = rf"{_MONTH}(?:/{_DAY}/|-{_DAY}-|\.{_DAY}\.)"
# With a short year, a date needs a padded part or an unlikely dose: 5/10/20 titrates, 8/9/10 scores.
_UNLIKE_DOSES = r"(?=(?:\d\d?[./])?(?:0\d|1[346-9]|2[1-46-9]|31)[./])"

DATES = [
    Rule("DATE", rf"{START}{_YEAR}(?:-{_MONTH}-|/{_MONTH}/|\.{_MONTH}\.){_DAY}{_ISO_TIME}(?!\d)"),
    Rule(
        "DATE",
        rf"{START}{_YEAR}(?:1[0-2]|0[1-9])(?:[12]\d|3[01]|0[1-9]){_COMPACT_TIME}{END}{NO_UNIT}",
        sure_of_type=False,
    ),
    Rule("DATE", rf"(?<!\d|\d[./])(?:{_DAY_FIRST}|{_MONTH_FIRST}){_YEAR}(?!\d|/\d)"),
    Rule(
        "DATE",
        rf"{START}{_UNLIKE_DOSES}(?:{_DAY}(?:/{_MONTH}/|\.{_MONTH}\.)|{_MONTH}/{_DAY}/)\d\d"
        rf"(?![./]?\d){NO_UNIT}",
    ),
    Rule("DATE", labelled(_BORN, rf"(?:\d\d?[./-]\d\d?[./-]\d\d|{_YEAR}){END}{NO_UNIT}")),
    Rule("DATE", rf"{START}{_DAY}{_ORDINAL}\.?{_OF}{_NAMED_MONTH},?{_OF}{_YEAR}(?!\d){NO_UNIT}"),
    Rule("DATE", rf"{START}{_DAY}[/-]?{_NAMED_MONTH}[/-]?(?:{_YEAR}|\d\d)(?!\w)"),
    Rule("DATE", rf"{START}{_DAY}(?i:st|nd|rd|th)\s(?:(?i:of)\s|(?=[A-Z]))(?i:{_MONTH_NAMES})\b"),
    Rule(
        "DATE",
        rf"(?={_DAY}{_ORDINAL},?\s{_YEAR}(?!\d){NO_UNIT})(?<=\b(?P<lead>{_NAMED_MONTH})\s)\w+,?\s\d+",
    ),
    Rule("DATE", rf"(?={_YEAR}{END}{NO_UNIT})(?<=\b(?P<lead>(?i:{_MONTH_NAMES})),?{_OF})\d+"),
]

_OLD = r"(?:9\d|1[01]\d)"
_OLD_IN_WORDS = (
    r"(?i:ninety(?:[ -](?:one|two|three|four|five|six|seven|eight|nine)\b)?"
    r"|noventa(?: y \p{L}{2,6})?|noranta(?:-\p{L}{1,6})?|neunzig)"
)
_YEARS_OLD = r"(?i:(?:years?|yrs?|y)\.?[\s-](?:old|of age)|y\.?/?o\.?[mf]?\b|j[aä]e?hrig|jahre alt)"
# Spanish and Catalan spans take in the unit.
_AGE_END = rf"(?:\s(?i:años|anys)\b|(?=[ -]?{_YEARS_OLD}))"

OLD_AGES = [
    Rule("AGE", rf"{START}{_OLD}{_AGE_END}"),
    Rule("AGE", labelled(one_of("aged? age_of edad edat alter alter_von"), rf"{_OLD}{END}{NO_UNIT}")),
]

# The model takes these for durations.
INFANT_AGES = [Rule("AGE", rf"{START}\d\d?(?=[ -](?i:(?:day|week|wk|month|mo)s?[ -](?:old|of age))\b)")]

ANCHORS = ["ninety", "noventa", "noranta", "neunzig", "nonagenari", "centenarian"]
OLD_AGES_IN_WORDS = [
    Rule("AGE", rf"(?={_OLD_IN_WORDS})(?<=\b(?P<lead>(?i:\p{{L}}{{3,6}}und)?)){_OLD_IN_WORDS}{_AGE_END}"),
    Rule("AGE", r"\b(?i:nonagenari|centenarian)\p{L}{0,3}\b"),
]
