"""Street addresses, PO boxes and postcodes."""

from epicrisis_deid.patterns.parts import END, NO_UNIT, START, Rule, labelled, one_of, whole

_CAPITALISED = r"\p{Lu}[\p{L}'-]{1,24}"

# "St" before a name is a saint.
_STREET_KINDS = one_of(r"""
    Street Avenue Road Boulevard Lane Drive Court Terrace Parkway Highway Circle Crescent Trail
    Ave Rd Blvd Ln Pkwy Hwy St(?!\.?\s[A-Z][a-z]) STREET AVENUE ROAD BOULEVARD LANE AVE BLVD
""")
_FLAT = r"(?:\.?,? (?:(?i:apt|apartment|suite|ste|unit|flat)\.? #?|#)(?:\d{1,5}[A-Z]?|[A-Z]\d{0,4})\b)?"
_ENGLISH = (
    rf"(?<!\d:)\d{{1,5}}[A-Z]? (?:[NSEW]\.? )?(?:(?:{_CAPITALISED}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
    rf"{_STREET_KINDS}\b{_FLAT}"
)
_SPANISH_KINDS = r"(?:(?:Calle|Carrer|Avenida|Avinguda|Avda\.?|Paseo|Passeig|Plaza|Plaça) |C/\.? ?)"
_SPANISH = (
    rf"{_SPANISH_KINDS}(?:(?:del?|las?|los|dels) ){{0,2}}{_CAPITALISED}"
    rf"(?: (?:del?|la|{_CAPITALISED})){{0,4}},? (?:n[º°]\.? ?)?"
)
# Not -weg or -platz after any word: Zugangsweg, Arbeitsplatz.
_GERMAN = (
    r"\p{Lu}[\p{L}-]{2,40}"
    r"(?:stra(?:ß|ss)e|str\.|gasse|allee|(?<!s)(?:weg|platz)"
    r"|(?:-|(?<!Der|Einer)(?<=er) )(?:Stra(?:ß|ss)e|Str\.|Gasse|Allee|Platz|Weg))"
)
_BOX = one_of("p_o_box post_office_box apartado_de_correos apartat_de_correus postfach")

_POSTCODE_LABELS = one_of(
    "zip(?:_code)? post(?:al)?_code c[oó]digo_postal codi_postal c_p_: plz postleitzahl"
)
_STATE_CODES = one_of("""
    AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND
    OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY
""")
_ZIP = rf"\d{{5}}(?:-\d{{4}})?{END}{NO_UNIT}"
# Not vertebrae, vitamins or times: L5 1ST, B12 2XD.
_BRITISH = r"(?![CTLS]\d\d? )[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d(?!HR|XD|ST|ND|RD|TH)[ABD-HJLNP-UW-Z]{2}"

ADDRESSES = [
    Rule("LOCATION", rf"{START}{_ENGLISH}"),
    Rule("LOCATION", rf"(?=\d{{1,3}}(?![.,]?\d))(?<=\b(?P<lead>{_SPANISH}))\d+\b"),
    Rule("LOCATION", rf"(?=\d{{1,3}}[a-z]?{END})(?<=\b(?P<lead>{_GERMAN}) )\w+"),
    Rule("LOCATION", rf"(?<=\b(?P<lead>(?i:{_BOX})) ?#?)\d{{1,6}}\b"),
    Rule("LOCATION", labelled(_POSTCODE_LABELS, rf"\d{{4,5}}(?:-\d{{4}})?{END}")),
    # After a town's name, since "CT 74177" is a procedure and its code.
    Rule(
        "LOCATION", rf"(?={_ZIP})(?<=\p{{Lu}}\p{{L}}{{2,20}},? {_STATE_CODES},?  ?){_ZIP}", sure_of_type=False
    ),
    Rule("LOCATION", whole(_BRITISH, "[A-Z]{0,2}"), sure_of_type=False),
]
