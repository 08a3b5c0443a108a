"""The model that reads a question about the queue, and its training."""

import random
from pathlib import Path
from typing import TypedDict

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from encoder import WIDTH, ShippedTrunk, Top, unpack
from fit import fit

# These agree with the lists in packages/schema/src/question.ts, and with packages/judge/src/question.ts.
INTENTS, TERMS, TAGS = 12, 45, 19
# More would not fit in the package.
LAYERS = 2
QUESTIONS_IN_A_STEP = 48
RATE = 3e-4


class Question(TypedDict):
    held_out: bool
    variant: int
    ids: list[int]
    shapes: list[int]
    # For each token: its tag or 0, whether it begins a value, and whether that is negated.
    tags: list[list[int]]
    intent: int
    terms: list[int]


class QuestionReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.top = Top(LAYERS)
        self.shapes = nn.Embedding(3, WIDTH)
        self.intent = nn.Linear(2 * WIDTH, INTENTS)
        self.terms = nn.Linear(WIDTH, TERMS)
        self.terms_of_whole = nn.Linear(WIDTH, TERMS)
        self.tags = nn.Linear(WIDTH, TAGS + 3)
        nn.init.zeros_(self.shapes.weight)
        nn.init.constant_(self.terms.bias, -6)

    def read(self, tokens: Tensor, filled: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A term is found at some token. Whether it is negated is read there, as it is for a value."""
        whole = (tokens * filled[..., None]).sum(1) / filled.sum(1, keepdim=True)
        tags = self.tags(tokens)
        found = self.terms(tokens).masked_fill(~filled[..., None], -1e4)
        meant = found.logsumexp(1) + self.terms_of_whole(whole)
        negated = (found.softmax(1) * tags[..., -1:]).sum(1)
        return self.intent(torch.cat([whole, tokens[:, 0]], 1)), torch.stack([meant, negated], -1), tags

    def forward(self, states: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.read(self.top((states + self.shapes(shapes))[None]), (shapes >= 0)[None])


def padded(rows: list[Tensor]) -> Tensor:
    return nn.utils.rnn.pad_sequence(rows, batch_first=True)


def losses_of(model: QuestionReader, trunk: ShippedTrunk, questions: list[Question]) -> dict[str, Tensor]:
    packed = trunk.pack([tuple(question["ids"]) for question in questions])
    own_shapes = padded([torch.tensor(question["shapes"]) for question in questions])
    shapes = torch.zeros(packed.states.shape[:2], dtype=torch.long)
    shapes.view(-1)[packed.positions[packed.filled]] = own_shapes[packed.filled]
    tokens = unpack(model.top(packed.states + model.shapes(shapes), packed.mask), packed)
    intent, terms, tags = model.read(tokens, packed.filled)

    meant = torch.tensor([question["terms"] for question in questions])
    labels = padded([torch.tensor(question["tags"]) for question in questions])
    words = own_shapes > 0
    values = words & (labels[..., 0] > 0)

    def binary(scores: Tensor, truths: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(scores, truths.float(), reduction="sum")

    losses = {
        "intent": cross_entropy(intent, torch.tensor([question["intent"] for question in questions]), reduction="sum"),
        "terms": binary(terms[..., 0], meant > 0) + binary(terms[..., 1][meant > 0], meant[meant > 0] == 2),
        "tags": cross_entropy(tags[words][:, :-2], labels[words][:, 0], reduction="sum") / 2,
        "values": binary(tags[values][:, -2:], labels[values][:, 1:]) / 2,
    }
    return {name: loss / len(questions) for name, loss in losses.items()}


def train_questions(trunk: ShippedTrunk, questions: list[Question], checkpoint: Path) -> QuestionReader:
    """Each variant of the questions is one epoch. Those as they were written come last."""
    torch.manual_seed(0)
    model = QuestionReader()
    taught = [question for question in questions if not question["held_out"]]
    random.Random(0).shuffle(taught)
    taught.sort(key=lambda question: -question["variant"])
    steps = [taught[start : start + QUESTIONS_IN_A_STEP] for start in range(0, len(taught), QUESTIONS_IN_A_STEP)]
    fit(model, steps, lambda step: losses_of(model, trunk, step), RATE, checkpoint)
    with torch.no_grad():
        losses = losses_of(model, trunk, [question for question in questions if question["held_out"]])
    print("questions: held-out losses", *(f"{name} {loss:.3f}" for name, loss in losses.items()))
    return model
