"""Words that matching treats apart, as keys."""

from epicrisis_shared.search.keys import word_key


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(word_key, words.split()))


CONJUNCTIONS = _keys("and or nor y ni o und oder et")
JOINTS = CONJUNCTIONS | _keys(",")
GENERIC = _keys("""
    abnormal abnormality and condition disease disorder finding sign symptom syndrome
    enfermedad enfermedades trastorno síndrome síntoma signo
    erkrankung erkrankungen krankheit krankheiten störung störungen symptome syndrom
""")
"""A phrase of only these mentions nothing in particular."""
LIGHT = GENERIC | _keys(
    "in morphology nos of the to type unspecified with de del el la y das der des die und sonstige"
)
QUALIFIERS = _keys(
    "mild moderate severe profound left right bilateral unilateral recurrent frequent progressive"
)
"""The tagger mostly leaves these out of a mention, but some concepts include them."""
NOT_STOP_WORDS = _keys("back big front full high large left long low lower open right short side small upper")
"""Lists of stop words hold these, but they name or place a finding."""

SHORTEST_WRAPPED_LINE = 45
"""In characters. A shorter line was ended on purpose."""

COPULAS = _keys("is are was were")
SUBTYPES = _keys("type stage grade class tipo estadio grado")

_LETTERED = "vitamin vitamina hepatitis hep influenza protein factor type tipo group grupo stage grade class"
STOP_AFTER_LETTER = (
    rf"\.(?=\s)(?:(?i:{'|'.join(rf'(?<={word} \w\.)' for word in _LETTERED.split())})"
    r"|(?<=\b[^\WCEHKMNPS]\.)(?=\s\s?[A-Z]))"
)
"""Ends a sentence after "vitamin D" or "on the R", but not after the initial of a germ."""

# Vectors and trigrams both put opposites side by side. A word counts if it starts with one of a pole's stems.
OPPOSITES = [
    ("left", "right", "bilateral"),
    ("upper", "lower"),
    ("acute", "chronic"),
    ("benign", "malignant"),
    ("anterior", "posterior"),
    ("proximal", "distal"),
    ("dominant", "recessive"),
    ("hyper increas elevat rais high gain excess", "hypo decreas reduc diminish low loss poor failure"),
    ("macro", "micro"),
    ("tachy", "brady"),
]
BODY_PARTS = _keys("""
    ankle arm axilla back buttock chest ear elbow eye face finger foot forearm groin hand hip knee leg neck
    orbit shoulder thigh thumb toe wrist
""")
ROMAN = dict(zip(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"), "123456789", strict=True))

SYMBOLS_THAT_ARE_WORDS = {"A", "Am", "As", "At", "Be", "Es", "He", "I", "In", "La", "No", "Se", "Si"}
ABOUT_GENES = (
    r"(?i)\b(?:gene?s?|geneti\w+|muta\w+|variants?|allel\w+|exons?|deletions?|\w+zygo\w+|sequencing|carriers?"
    r"|pathogenic|locus|encod\w+|expression|fusion|amplifi\w+)\b|\b[cp]\.\(?\w"
)
