import json
from random import Random

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

PEOPLE = ["Ann Lee", "Bo Diaz", "Cy Ward", "Di Moss", "Ed Kahn", "Flo Ruiz"]
TOWNS = ["Leeds", "Vigo", "Bonn", "Reus"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def make_notes(count, seed):
    random = Random(seed)
    for _ in range(count):
        lead = random.choice(["Today ", "We saw ", "Fever in ", ""])
        person, town = random.choice(PEOPLE), random.choice(TOWNS)
        text = f"{lead}{person} came from {town} with {random.choice(['cough', 'pain', 'a rash'])}."
        spans = [(person, "PATIENT"), (town, "CITY")]
        entities = [
            {"start": text.index(s), "end": text.index(s) + len(s), "type": kind} for s, kind in spans
        ]
        yield {"text": text, "language": "en", "entities": entities}


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "notes.jsonl"
    path.write_text("\n".join(map(json.dumps, make_notes(200, seed=0))))
    return path


def make_tokenizer(kind):
    if kind == "unigram":
        model, splitter = models.Unigram(), pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(special_tokens=SPECIAL, unk_token="<unk>", vocab_size=150)
    elif kind == "wordpiece":
        model, splitter = models.WordPiece(unk_token="<unk>"), pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(special_tokens=SPECIAL)
    else:
        model, splitter = models.BPE(), pre_tokenizers.ByteLevel()
        trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=splitter.alphabet())
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = splitter
    texts = [note["text"] for note in make_notes(100, seed=1)]
    tokenizer.train_from_iterator(texts + [text.lower() for text in texts], trainer)
    tokenizer.add_special_tokens(["<end>"])
    ends = [("<s>", 0), ("<end>", tokenizer.token_to_id("<end>"))]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A <end>", special_tokens=ends)
    return tokenizer


@pytest.fixture(params=["unigram", "wordpiece", "bpe"])
def tokenizer(request):
    return make_tokenizer(request.param)


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """A small untrained encoder in a local folder."""

    def make(architecture, kind):
        folder, tokenizer = tmp_path_factory.mktemp(architecture), make_tokenizer(kind)
        sizes = {
            "hidden_size": 128,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "intermediate_size": 128,
        }
        config = transformers.AutoConfig.for_model(
            architecture, vocab_size=tokenizer.get_vocab_size(), pad_token_id=1, **sizes
        )
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(
            folder
        )
        return str(folder)

    return make
