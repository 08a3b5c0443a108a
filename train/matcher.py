"""The model that tells whether two texts are about the same work, or one answers the other, and its training."""

import random
from collections import defaultdict
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import TypedDict

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize

from encoder import Ids, ShippedTrunk, Top, means
from fit import fit

GISTS_IN_A_STEP = 90
QUESTIONS_IN_A_STEP = 20
RATE = 6e-5
SHARPNESS = 20
# The share of likeness that comes from the words that two texts have in common.
OVERLAP = 0.3
REPEATED_START = 20


class Gist(TypedDict):
    batch: str
    held_out: bool
    problem: str
    # "talk", "item" or "title".
    view: str
    # Empty, unless it is from a thread or a document.
    conversation: str
    ids: list[int]


class Answer(TypedDict):
    batch: str
    question: list[int]
    answer: list[int]
    # Passages beside the answer, which are on its subject too.
    rivals: list[list[int]]


class Matcher(nn.Module):
    """The log odds that a text's best match is the same work are `slope` times their vectors' product, plus `bias`."""

    def __init__(self) -> None:
        super().__init__()
        self.top = Top()
        self.calibration: Tensor
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    def forward(self, states: Tensor, sketch: Tensor) -> tuple[Tensor, Tensor]:
        return vectors_of(self.top(states[None])[0].mean(0), sketch), self.calibration


def vectors_of(meanings: Tensor, sketches: Tensor) -> Tensor:
    return torch.cat([normalize(meanings, dim=-1) * (1 - OVERLAP) ** 0.5, sketches * OVERLAP**0.5], -1)


def encode(model: Matcher, trunk: ShippedTrunk, texts: list[Ids]) -> Tensor:
    packed = trunk.pack(texts)
    return vectors_of(means(model.top(packed.states, packed.mask), packed), packed.sketches)


def answer_loss(model: Matcher, trunk: ShippedTrunk, answers: list[Answer]) -> dict[str, Tensor]:
    passages = list(dict.fromkeys(tuple(ids) for each in answers for ids in [each["answer"], *each["rivals"]]))
    vectors = encode(model, trunk, [tuple(each["question"]) for each in answers] + passages)
    right = torch.tensor([passages.index(tuple(each["answer"])) for each in answers])
    return {"answer": cross_entropy(SHARPNESS * vectors[: len(answers)] @ vectors[len(answers) :].T, right)}


def compare(model: Matcher, trunk: ShippedTrunk, gists: list[Gist]) -> tuple[Tensor, Tensor]:
    """For each two gists: how alike they are, and whether they are the same work."""
    vectors = encode(model, trunk, [tuple(gist["ids"]) for gist in gists])
    keys = [(gist["batch"], gist["problem"]) for gist in gists]
    problems = torch.tensor([keys.index(key) for key in keys])
    return vectors @ vectors.T, problems[:, None] == problems[None]


def losses_of(model: Matcher, trunk: ShippedTrunk, gists: list[Gist]) -> dict[str, Tensor]:
    likeness, same = compare(model, trunk, gists)
    scores = SHARPNESS * likeness
    partners = same & ~torch.eye(len(gists), dtype=torch.bool)
    # Minutes repeat an item word for word each week, and their labels give it a new key each time.
    starts = [tuple(gist["ids"][:REPEATED_START]) for gist in gists]
    repeats = torch.tensor([[a == b for b in starts] for a in starts]) & gists[0]["batch"].startswith("labels/")
    rivals = scores.masked_fill(same | repeats, -1e4).logsumexp(1, keepdim=True)
    # One cut-off must serve all texts, so a partner has to beat other texts' rivals too.
    everywhere = rivals.logsumexp(0) - torch.tensor(float(len(gists))).log()
    margins = {"rank": (scores - rivals)[partners], "cut": (scores - everywhere)[partners]}
    return {name: -nn.functional.logsigmoid(margin).sum() / len(gists) for name, margin in margins.items()}


def by_batch(gists: list[Gist]) -> list[list[Gist]]:
    batches: dict[str, list[Gist]] = defaultdict(list)
    for gist in gists:
        batches[gist["batch"]].append(gist)
    return list(batches.values())


def steps_of(gists: list[Gist], epochs: int) -> list[list[Gist]]:
    """A step holds neighbouring work of one team, since that is what is hard to tell apart."""
    dice = random.Random(0)
    steps: list[list[Gist]] = []
    for batch in by_batch(gists):
        order = list(dict.fromkeys(gist["problem"] for gist in batch))
        together = sorted(batch, key=lambda gist: order.index(gist["problem"]))
        parts = -(-len(batch) // GISTS_IN_A_STEP)
        size = -(-len(batch) // parts)
        steps += [together[start : start + size] for start in range(0, len(batch), size)]
    steps = [step for step in steps if any(a["problem"] == b["problem"] for a, b in combinations(step, 2))]
    return [step for _ in range(epochs) for step in dice.sample(steps, len(steps))]


def calibrate(model: Matcher, trunk: ShippedTrunk, gists: list[Gist]) -> None:
    """Fits the odds to each held-out text's best match among those before it. Only written teams have sure keys."""
    likenesses, truths, joinable = [], [], 0
    with torch.no_grad():
        for batch in by_batch([gist for gist in gists if gist["view"] != "title"]):
            likeness, same = compare(model, trunk, batch)
            items = torch.tensor([gist["view"] == "item" for gist in batch])
            apart = torch.tensor(
                [[not a["conversation"] or a["conversation"] != b["conversation"] for b in batch] for a in batch]
            )
            allowed = apart.tril(-1) & ~(items[:, None] & items[None])
            best = likeness.masked_fill(~allowed, 0).max(1)
            likenesses.append(best.values)
            truths.append((same & allowed).gather(1, best.indices[:, None])[:, 0].float())
            joinable += int((same & allowed).any(1).sum())
    likeness, truth = torch.cat(likenesses), torch.cat(truths)
    line = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = binary_cross_entropy_with_logits(line[0] * likeness + line[1], truth)
        torch.autograd.backward(value)
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    model.calibration.copy_(line.detach())
    for cut in (0.5, 0.7, 0.8, 0.9):
        joined = truth[(line[0] * likeness + line[1]).sigmoid() >= cut]
        print(f"matcher: at {cut}, {joined.sum():.0f} of {len(joined)} joins are right, and {joinable} could be made")


def answer_steps(answers: list[Answer], epochs: int) -> list[list[Answer]]:
    """Questions are in the order of their text, so that a step's passages are on the same subjects."""
    size = QUESTIONS_IN_A_STEP
    starts = [start for epoch in range(epochs) for start in range(epoch * size // epochs, len(answers), size)]
    return [answers[start : start + size] for start in starts]


def train_matcher(
    trunk: ShippedTrunk, gists: list[Gist], answers: list[Answer], epochs: int, checkpoint: Path
) -> Matcher:
    model = Matcher()
    taught = [gist for gist in gists if not gist["held_out"]]
    steps = [partial(losses_of, model, trunk, step) for step in steps_of(taught, epochs)]
    steps += [partial(answer_loss, model, trunk, step) for step in answer_steps(answers, epochs)]
    random.Random(0).shuffle(steps)
    fit(model, steps, lambda step: step(), RATE, checkpoint)
    calibrate(model, trunk, [gist for gist in gists if gist["held_out"] and gist["batch"].startswith("written/")])
    return model
