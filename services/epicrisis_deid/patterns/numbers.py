"""Record, account, plan, licence, device and vehicle numbers. None has to pass a checksum."""

from epicrisis_deid.patterns.parts import END, NO_UNIT, NUMBER_WORD, START, Rule, labelled, one_of, whole

_LABELS = one_of("""
    mrn ssn social_security nhs npi dea mbi hicn csn vin udi imei iban passport medicare medicaid
    acct account accession claim policy licen[cs]e(?:_plate)? lic id identifier medical_record
    nhc nass nuss naf cipa? tsi dni nie nif n[º°o]_col col[el·.]{1,4}egia(?:d[oa]|t|da) pasaporte passaport
    matr[ií]cula p[oóò]liss?z?a hist[oò]ria_cl[ií]nica expediente? seguridad_social n[º°]_de_s[eè]rie
    kvnr svnr ahv lanr bsnr piz kennzeichen aktenzeichen
""")
# These are ordinary words unless "number" follows, or for the last few a colon.
_NOUNS = one_of("""
    record chart member subscriber group plan auth(?:orization)? case encounter visit specimen order mr fin
    certificate device plate badge hospital patient unit insurance beneficiary ref(?:erence)? serial
    fall patienten pat versicherten versicherungs aufnahme auftrags serien vorgangs konto befund
""")
_FIELDS = one_of("serial s/?n fin episodio? plate")
_ANY_LABEL = rf"{_LABELS}|{_NOUNS}[ .-]{{0,2}}(?:{NUMBER_WORD}|#)|{_FIELDS}:"

_LETTERS_FIRST = r"(?:[A-Z]{1,5}-){0,2}?[A-Za-z]{0,5}?"
_ENOUGH_DIGITS = r"(?:(?=(?:[A-Za-z./-]{0,3}\d){4})|(?<=[A-Z]{2}-?)(?=\d{3}))"
_NOT_A_VALUE = r"(?!\d{1,3}[.,]\d\d?\b(?!\.\d)|\d\d?/\d\d?/)"
_JOINED = r"[A-Za-z\d]{1,40}(?:[./-][A-Z]{0,6}\d[A-Za-z\d]{0,20}|-[A-Z]{1,3}\b){0,8}"
_SPACED = r"\d{2,4}(?: \d{2,10}(?![.,/:-]?\w| y)){2,4}"
_VALUE = rf"(?:{_SPACED}|{_ENOUGH_DIGITS}{_NOT_A_VALUE}{_JOINED})(?!\w){NO_UNIT}"

LABELLED = [Rule("ID", labelled(_ANY_LABEL, _VALUE, _LETTERS_FIRST))]

_SHAPES = {
    "DNI or NIE": r"(?:\d{8}|\d\d\.\d{3}\.\d{3}|[XYZ]-?\d{7})-?[A-Z]",
    "IBAN": r"[A-Z]{2}\d\d(?: ?[A-Z]{4}| ?\d{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?",
    "VIN": r"(?=\d{0,10}[A-Z])[A-HJ-NPR-Z\d]{13}\d{4}",
    "Medicare": r"\d[A-Z][A-Z\d]\d-?[A-Z][A-Z\d]\d-?[A-Z]{2}\d\d",
    "National Insurance": r"[A-Z]{2} \d\d \d\d \d\d [A-D]",
    "health card, not a trial or a paper": r"(?!NCT|PM)[A-Z]{1,4}\d{7,14}[A-Z]?",
}
_GROUPED = r"\d{3} \d\d \d{4}|756(?:\.\d{4}){2}\.\d\d|\d{4}(?:-\d{4}){3}"

UNLABELLED = [
    Rule("ID", rf"{START}\d{{3}}-\d\d-\d{{4}}(?![.,/-]?\d)"),
    Rule("ID", rf"{START}(?<!\d )(?:{_GROUPED}){END}(?! \d){NO_UNIT}", sure_of_type=False),
    Rule("ID", whole("|".join(_SHAPES.values()), "[A-Z -]{0,12}?"), sure_of_type=False),
    # No measurement has nine digits, unless it is round.
    Rule("ID", rf"{START}\d{{9,40}}(?<!0000){END}{NO_UNIT}", sure_of_type=False),
]
