from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_coding.phrases import phrase_hash
from epicrisis_coding.reading import Reading
from epicrisis_shared.search.keys import key_of

WORDS = st.sampled_from(["pain", "of", "the", "left", "knee", "CKD", "and", "3b", "con", *",.;(é\n𝒳"])


def hash_of(text, language="es"):
    return phrase_hash((f"{word} " for word in key_of(text).split()), language)


def test_a_hash_ignores_order_gender_and_small_words_but_not_language():
    assert hash_of("Metástasis hepáticas") == hash_of("hepatico de la metastasis") != hash_of("metástasis")
    assert hash_of("hepatitis A") != hash_of("hepatitis") != hash_of("hepatitis", "en")


def test_the_hashes_that_bundles_store_do_not_change():
    assert hash_of("fractura de cadera") == 492694212938613


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(WORDS, max_size=30))
def test_every_stretch_has_the_hash_of_its_words_and_stays_in_a_sentence(words):
    reading = Reading(" ".join(words), "en", [])
    runs = reading.runs(reading.whole)
    for stretches in runs, reading.pairs(runs.parts(place)[0] for place in range(min(3, len(runs.hashes)))):
        for place, found in enumerate(stretches.hashes.tolist()):
            parts = stretches.parts(place)
            assert found == reading.hash(parts)
            assert len({reading.sentences[word] for words in parts for word in words}) == 1
