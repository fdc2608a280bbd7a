"""Words that matching treats apart, as keys."""

from epicrisis_shared.search.keys import word_keys

GENERIC = word_keys("""
    abnormal abnormality and condition disease disorder finding sign symptom syndrome
    enfermedad enfermedades trastorno síndrome síntoma signo
    erkrankung erkrankungen krankheit krankheiten störung störungen symptome syndrom
""")
"""A phrase of only these mentions nothing in particular."""
LIGHT = GENERIC | word_keys(
    "in morphology nos of the to type unspecified with de del el la y das der des die und sonstige"
)
QUALIFIERS = word_keys(
    "mild moderate severe profound left right bilateral unilateral recurrent frequent progressive"
)
"""The tagger mostly leaves these out of a mention, but some concepts include them."""

COPULAS = word_keys("is are was were")
SUBTYPES = word_keys("type stage grade class tipo estadio grado")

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
BODY_PARTS = word_keys("""
    ankle arm axilla back buttock chest ear elbow eye face finger foot forearm groin hand hip knee leg neck
    orbit shoulder thigh thumb toe wrist
""")
ROMAN = dict(zip(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"), "123456789", strict=True))

SYMBOLS_THAT_ARE_WORDS = {"A", "Am", "As", "At", "Be", "Es", "He", "I", "In", "La", "No", "Se", "Si"}
ABOUT_GENES = (
    r"(?i)\b(?:gene?s?|geneti\w+|muta\w+|variants?|allel\w+|exons?|deletions?|\w+zygo\w+|sequencing|carriers?"
    r"|pathogenic|locus|encod\w+|expression|fusion|amplifi\w+)\b|\b[cp]\.\(?\w"
)
