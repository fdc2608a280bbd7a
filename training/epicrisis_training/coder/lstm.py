"""CLSTM, which reads the codes' titles beside the note, and SLSTM, which does not."""

import math
from itertools import batched
from typing import Any

import torch
from torch import Tensor

from epicrisis_shared.text import normalize
from epicrisis_training.coder.networks import AttentiveLstm
from epicrisis_training.coder.neural import NeuralCoder


class LstmCoder(NeuralCoder):
    @torch.no_grad()
    def build(self, pretrained: Any, priors: Tensor) -> AttentiveLstm:
        """Of the encoder, only the word pieces' vectors are used."""
        titles = self._title_rows() if self.recipe.model == "clstm" else []
        embeddings = pretrained.get_input_embeddings().weight.detach()
        network = AttentiveLstm(embeddings, titles, self.recipe.lstm.width, len(priors), self.recipe.window)
        network.classifier.bias.copy_(priors)
        return network

    def _title_rows(self) -> list[list[int]]:
        table = self.dataset.table
        codes = sorted((code for code in self.dataset.labels if code in table.titles), key=table.lineage)
        titles = [table.titles[code] for code in codes]
        rows = batched(titles, math.ceil(len(titles) / self.recipe.lstm.title_rows) or 1, strict=False)
        return [self.encoder.encode(normalize(" ".join(row)).text).ids.tolist() for row in rows]
