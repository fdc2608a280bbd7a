import pytest

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.vocabulary import prune

TEXT = "Ann Lee came from Leeds"


def test_pruning_keeps_what_the_texts_use_and_can_spell_the_rest(tokenizer):
    pruned, rows = prune(tokenizer, [TEXT], size=100, fold_case=False)
    assert len(rows) == pruned.get_vocab_size() < tokenizer.get_vocab_size()
    assert [rows[n] for n in pruned.encode(TEXT).ids] == tokenizer.encode(TEXT).ids
    assert len(pruned.encode("with cough").ids) > len(tokenizer.encode("with cough").ids)
    assert pruned.token_to_id("<unk>") not in pruned.encode("with cough").ids


@pytest.mark.parametrize("tokenizer", ["unigram"], indirect=True)
def test_a_folded_vocabulary_splits_every_case_alike(tokenizer):
    folded, rows = prune(tokenizer, [TEXT], size=100, fold_case=True)
    encoding = folded.encode(TEXT)
    assert folded.encode(TEXT.upper()).ids == encoding.ids
    assert [tokenizer.id_to_token(rows[n]).lower() for n in encoding.ids] == encoding.tokens


@pytest.mark.parametrize("tokenizer", ["bpe"], indirect=True)
def test_folding_names_the_tokenizer_that_it_needs(tokenizer):
    with pytest.raises(ConfigurationError, match="SentencePiece"):
        prune(tokenizer, [TEXT], size=100, fold_case=True)
