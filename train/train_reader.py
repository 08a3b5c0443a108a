"""Trains the reader on the windows that prepare.ts wrote."""

import random
from collections import defaultdict
from pathlib import Path
from typing import TypedDict

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from encoder import ShippedTrunk, means, unpack
from fit import fit
from reader import ABSENT, ASIDE, DISCUSSES, LEAD, LEVEL, TYPE, WORK, Reader

UNKNOWN = -100
TOKENS_IN_A_STEP = 2000
RATE = 1.6e-4

# The share of a set's windows that an epoch takes, of those with work and those without. Plain text comes in bulk.
SHARES = {"labels/mail": (0.7, 0.2), "labels/chat": (0.6, 0.3), "meetings/": (1.0, 0.06)}
WEIGHTS = {
    **{"work": 1.0, "level": 0.3, "type": 0.15, "same": 0.8, "about": 0.3},
    **{"lead": 0.2, "pointer": 0.2, "span": 0.2, "form": 0.1},
}


class Finding(TypedDict):
    problem: str | None
    done: bool
    evidence: list[int]
    about: list[int] | None
    level: int
    type: int
    owner_form: int
    # Of the phrase, topic, owner and deadline: a passage (-1 for none), and a first and a last token.
    spans: list[list[int]]


class Window(TypedDict):
    batch: str
    held_out: bool
    variant: int | None
    ids: list[list[int]]
    shapes: list[list[int]]
    facts: list[list[float]]
    places: list[list[int]]
    findings: list[Finding]


Outputs = tuple[Tensor, Tensor, Tensor]


def read(model: Reader, trunk: ShippedTrunk, windows: list[Window]) -> list[Outputs]:
    """For each window: the scores of its passages, of their pairs and of their tokens."""
    packed = trunk.pack([tuple(ids) for window in windows for ids in window["ids"]])
    shapes = torch.zeros(packed.states.shape[:2], dtype=torch.long)
    flat = [shape for window in windows for text in window["shapes"] for shape in text]
    shapes.view(-1)[packed.positions[packed.filled]] = torch.tensor(flat)
    tokens = model.passage.top(packed.states + model.passage.shapes(shapes), packed.mask)
    opens_word = unpack(shapes[..., None], packed) > 0
    tags = unpack(model.passage.tags(tokens), packed).masked_fill(~opens_word, -1e4)
    sizes = [len(window["ids"]) for window in windows]
    parts = zip(
        windows, *(torch.split(whole, sizes) for whole in (means(tokens, packed), packed.sketches, tags)), strict=True
    )
    return [
        (
            *model.conversation(
                vectors, sketches, torch.tensor(window["facts"]).float(), torch.tensor(window["places"])
            ),
            own,
        )
        for window, vectors, sketches, own in parts
    ]


def work_in(window: Window) -> Tensor:
    labels = torch.zeros(len(window["ids"]), dtype=torch.long)
    for finding in sorted(window["findings"], key=lambda finding: not finding["done"]):
        labels[finding["evidence"]] = 2 if finding["done"] else 1
    labels[0] = UNKNOWN
    return labels


def loss_against(scores: Tensor, target: int) -> Tensor:
    """Each row of `scores` has the same target, and together they count once."""
    return cross_entropy(scores, torch.full((len(scores),), target), reduction="sum") / len(scores)


def finding_losses(finding: Finding, outputs: Outputs) -> list[tuple[str, Tensor]]:
    scores, pairs, tags = outputs
    evidence = finding["evidence"]
    losses = [
        ("level", loss_against(scores[evidence, LEVEL], finding["level"])),
        ("type", loss_against(scores[evidence, TYPE], finding["type"])),
    ]
    (lead, _, _), _, (owner, name, _), _ = finding["spans"]
    if lead in evidence:
        losses.append(("lead", loss_against(scores[None, evidence, LEAD], evidence.index(lead))))
    if name >= 0:
        losses.append(("form", loss_against(tags[None, owner, name, 8:], finding["owner_form"])))
    for kind, (passage, first, last) in enumerate(finding["spans"]):
        if first >= 0:
            losses.append(("span", loss_against(tags[None, passage, :, 2 * kind], first)))
            losses.append(("span", loss_against(tags[None, passage, :, 2 * kind + 1], last)))
        if kind > 0 and passage != UNKNOWN:
            # A topic completes one phrase. An owner or a deadline is the whole finding's.
            sources = [lead] if kind == 1 and lead >= 0 else evidence
            options = torch.cat([scores[sources, ABSENT][:, kind - 1, None], pairs[sources, :, kind]], 1)
            losses.append(("pointer", loss_against(options, passage + 1)))
    return losses


def sameness_loss(window: Window, pairs: Tensor) -> Tensor:
    problems: dict[int, set[str]] = defaultdict(set)
    for finding in window["findings"]:
        for passage in finding["evidence"] if finding["problem"] else ():
            problems[passage].add(str(finding["problem"]))
    told = list(problems)
    if len(told) < 2:
        return torch.zeros(())
    same = torch.tensor([[float(bool(problems[a] & problems[b])) for b in told] for a in told])
    scores = pairs[told][:, told, 0]
    each = binary_cross_entropy_with_logits((scores + scores.T) / 2, same, reduction="none")
    return each.triu(1).sum() / max(1, len(told) / 6)


def discussion_loss(window: Window, scores: Tensor, pairs: Tensor) -> Tensor:
    """Each passage that states no work points to any passage that states the work it discusses, or to none."""
    findings = window["findings"]
    if not findings or any(finding["about"] is None for finding in findings):
        return torch.zeros(())
    stating = sorted({passage for finding in findings for passage in finding["evidence"]})
    right = torch.zeros(len(scores), len(scores), dtype=torch.bool)
    for finding in findings:
        for passage in finding["about"] or ():
            right[passage, finding["evidence"]] = True
    right = torch.cat([~right.any(1, keepdim=True), right[:, stating]], 1)
    options = torch.cat([scores[:, ASIDE, None], pairs[:, stating, DISCUSSES]], 1).log_softmax(1)
    return -options.masked_fill(~right, -1e4).logsumexp(1)[work_in(window) == 0].sum()


def losses_of(model: Reader, trunk: ShippedTrunk, windows: list[Window]) -> dict[str, Tensor]:
    totals = {name: torch.zeros(()) for name in WEIGHTS}
    for window, outputs in zip(windows, read(model, trunk, windows), strict=True):
        scores, pairs, _ = outputs
        work = cross_entropy(scores[:, WORK], work_in(window), reduction="sum")
        found = [loss for finding in window["findings"] for loss in finding_losses(finding, outputs)]
        related = [("same", sameness_loss(window, pairs)), ("about", discussion_loss(window, scores, pairs))]
        for name, loss in [("work", work), *related, *found]:
            totals[name] = totals[name] + loss
    return {name: total * WEIGHTS[name] / 50 for name, total in totals.items()}


def share_of(window: Window) -> float:
    shares = next((shares for start, shares in SHARES.items() if window["batch"].startswith(start)), (1.0, 1.0))
    return shares[not window["findings"]]


def in_steps(windows: list[Window]) -> list[list[Window]]:
    steps: list[list[Window]] = []
    room = 0
    for window in windows:
        if room <= 0:
            steps.append([])
            room = TOKENS_IN_A_STEP
        steps[-1].append(window)
        room -= sum(map(len, window["ids"]))
    return steps


def epochs_of(windows: list[Window], epochs: int) -> list[Window]:
    """Where an epoch takes only a share, the next takes other windows."""
    dice = random.Random(0)
    starts = [dice.random() for _ in windows]
    order: list[Window] = []
    for epoch in range(epochs):
        pairs = zip(windows, starts, strict=True)
        taken = [window for window, start in pairs if (start + epoch * share_of(window)) % 1 < share_of(window)]
        taken = [window for window in taken if window["variant"] in (None, epoch % 2)]
        order += dice.sample(taken, len(taken))
    return order


@torch.no_grad()
def calibrate(model: Reader, trunk: ShippedTrunk, windows: list[Window]) -> None:
    """Finds the temperature at which the probabilities of work fit held-out talk best."""
    talk = [window for window in windows if window["batch"].startswith(("labels/", "written/"))]
    scores = torch.cat([outputs[0][:, WORK] for step in in_steps(talk) for outputs in read(model, trunk, step)])
    labels = torch.cat([work_in(window) for window in talk])
    loss, temperature = min((cross_entropy(scores / (step / 20), labels).item(), step / 20) for step in range(10, 60))
    model.conversation.temperature[WORK] = temperature
    print(f"reader: held-out loss {loss:.4f} at temperature {temperature}")


def train_reader(trunk: ShippedTrunk, windows: list[Window], epochs: int, checkpoint: Path) -> Reader:
    torch.manual_seed(0)
    model = Reader()
    steps = in_steps(epochs_of([window for window in windows if not window["held_out"]], epochs))
    fit(model, steps, lambda step: losses_of(model, trunk, step), RATE, checkpoint)
    calibrate(model, trunk, [window for window in windows if window["held_out"]])
    return model
