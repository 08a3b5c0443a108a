"""The base model, cut into a trunk that stays as it is and a top that each of three tasks tunes for itself."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import BertModel

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
TRUNK_LAYERS = 2
MOST_TOKENS = 64

Ids = tuple[int, ...]


def base_model() -> BertModel:
    model: BertModel = BertModel.from_pretrained(BASE, attention_probs_dropout_prob=0.0)
    return model


def copy_tokenizer(folder: Path) -> None:
    tokenizer = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_text())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")))


class Trunk(nn.Module):
    """Gives each token's state, and a sketch of the text's rarer words by which two texts' overlap is measured."""

    def __init__(self) -> None:
        super().__init__()
        base = base_model()
        self.embeddings = base.embeddings
        positions = base.embeddings.position_embeddings.weight[:MOST_TOKENS].clone()
        self.positions = nn.Embedding.from_pretrained(positions)  # type: ignore[no-untyped-call]
        self.layers = base.encoder.layer[:TRUNK_LAYERS]
        self.centre = base.embeddings.word_embeddings.weight.detach()[2000:].mean(0)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        words = self.embeddings.word_embeddings(ids)
        rest = self.positions(torch.arange(ids.shape[0]))
        states = self.embeddings.LayerNorm(words + rest + self.embeddings.token_type_embeddings.weight[0])[None]
        for layer in self.layers:
            states = layer(states)
        # From id 2000 on, the vocabulary is in order of frequency.
        rarity = (ids.float() / 2000).clamp(1, 6).log()
        return states[0], normalize(rarity @ normalize(words - self.centre), dim=0)


@dataclass
class Packed:
    """Texts side by side in rows of equal length, so that no work is spent on padding."""

    states: Tensor
    mask: Tensor
    # For each text, where its tokens are among all rows' tokens, and which of those places it fills.
    positions: Tensor
    filled: Tensor
    sketches: Tensor


class ShippedTrunk:
    """The tops are trained on what the quantized trunk gives, since that is what they will get."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)
        self.encode = cache(self.run)

    def run(self, ids: Ids) -> tuple[Tensor, Tensor]:
        states, sketch = self.session.run(None, {"ids": np.array(ids, dtype=np.int32)})
        return torch.tensor(states, dtype=torch.half), torch.tensor(sketch)

    def pack(self, texts: Sequence[Ids]) -> Packed:
        used: list[int] = []
        starts = [0] * len(texts)
        for text in sorted(range(len(texts)), key=lambda text: -len(texts[text])):
            row = next((row for row, length in enumerate(used) if length + len(texts[text]) <= MOST_TOKENS), len(used))
            if row == len(used):
                used.append(0)
            starts[text] = row * MOST_TOKENS + used[row]
            used[row] += len(texts[text])
        offsets = torch.arange(max(map(len, texts)))
        filled = offsets < torch.tensor([len(ids) for ids in texts])[:, None]
        positions = (torch.tensor(starts)[:, None] + offsets) * filled
        encoded = [self.encode(ids) for ids in texts]
        states = torch.zeros(len(used) * MOST_TOKENS, WIDTH)
        states[positions[filled]] = torch.cat([tokens for tokens, _ in encoded]).float()
        owners = torch.full((len(used), MOST_TOKENS), -1)
        owners.view(-1)[positions[filled]] = filled.nonzero()[:, 0]
        mask = (owners[:, :, None] == owners[:, None, :])[:, None]
        sketches = torch.stack([sketch for _, sketch in encoded])
        return Packed(states.view(-1, MOST_TOKENS, WIDTH), mask, positions, filled, sketches)


class Top(nn.Module):
    def __init__(self, layers: int = 4) -> None:
        super().__init__()
        self.layers = base_model().encoder.layer[TRUNK_LAYERS : TRUNK_LAYERS + layers]

    def forward(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        # Where the processor has 16-bit arithmetic, training is twice as fast with it.
        with torch.autocast("cpu", enabled=self.training and torch.cpu._is_avx512_bf16_supported()):
            for layer in self.layers:
                states = layer(states, mask)
        return states.float()


def unpack(values: Tensor, packed: Packed) -> Tensor:
    """From rows back to texts, with zeros after each text's end."""
    return values.flatten(0, 1)[packed.positions] * packed.filled[..., None]


def means(states: Tensor, packed: Packed) -> Tensor:
    shares = torch.zeros(len(packed.filled), states.shape[0] * MOST_TOKENS)
    shares.scatter_add_(1, packed.positions, packed.filled / packed.filled.sum(1, keepdim=True))
    return shares @ states.flatten(0, 1)
