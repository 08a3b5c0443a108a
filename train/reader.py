"""The model that finds work: each passage is encoded alone, and a small transformer reads them in their places."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from encoder import WIDTH, Top

# These widths and orders agree with packages/judge/src/windows.ts and outputs.ts.
FACTS = 27
# Of a token: the start and end of the phrase, topic, owner and deadline, and the three forms of an owner.
TAGS = 11
# Of a passage: no work, open, done; four levels; seven types; gives the title; has no topic, owner, deadline;
# discusses no work.
WORK, LEVEL, TYPE, LEAD, ABSENT, ASIDE = slice(0, 3), slice(3, 7), slice(7, 14), 14, slice(15, 18), 18
SCORES = 19
# Of two passages: they tell of the same work; the second holds the topic, owner, deadline of the first's work;
# the first discusses the second's work.
DISCUSSES = 4
PAIRS = 5

CONTEXT = 160
HEADS = 8
RELATIONS = 22


class PassageEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.top = Top()
        self.shapes = nn.Embedding(3, WIDTH)
        self.tags = nn.Linear(WIDTH, TAGS)
        nn.init.zeros_(self.shapes.weight)

    def forward(self, states: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.top((states + self.shapes(shapes))[None])[0]
        return tokens.mean(0), self.tags(tokens)


def relations_of(places: Tensor, sketches: Tensor) -> Tensor:
    """For each two passages, how they stand to each other."""
    turn, speaker, parent, heading = (places[:, column] for column in range(4))
    index = torch.arange(places.shape[0])
    distance = index[None] - index[:, None]
    turns = turn[None] - turn[:, None]
    is_parent = parent[:, None] == index[None]
    overlap = sketches @ sketches.T
    flags = [
        *(distance == step for step in (-2, -1, 0, 1, 2)),
        *(turns == step for step in (-1, 0, 1)),
        distance > 0,
        speaker[None] == speaker[:, None],
        is_parent,
        is_parent.T,
        parent[parent][:, None] == index[None],
        heading[:, None] == index[None],
        parent[None] == parent[:, None],
        heading[None] == heading[:, None],
        (index[None] == 0).expand_as(distance),
    ]
    far, turns_far = distance.abs().float().log1p(), turns.abs().float().log1p()
    measures = [far / 2, turns_far / 2, 3 * overlap, 3 * overlap**2, 3 * overlap * (distance != 0)]
    return torch.stack([*(flag.float() for flag in flags), *measures], -1)


class ContextLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.before_attention = nn.LayerNorm(CONTEXT)
        self.project = nn.Linear(CONTEXT, 3 * CONTEXT)
        self.bias = nn.Linear(RELATIONS, HEADS)
        self.mix = nn.Linear(CONTEXT, CONTEXT)
        self.feed = nn.Sequential(
            nn.LayerNorm(CONTEXT), nn.Linear(CONTEXT, 2 * CONTEXT), nn.GELU(), nn.Linear(2 * CONTEXT, CONTEXT)
        )
        self.dropout = nn.Dropout(0.2)
        # Each head starts with another reach, and half of them look only one way.
        with torch.no_grad():
            self.bias.weight[:, -5] = -torch.tensor([1.0, 2.0, 4.0, 4.0]).repeat(2) / 4
            self.bias.weight[: HEADS // 2, 8] = torch.tensor([1.0, -1.0]).repeat(2)

    def forward(self, states: Tensor, relations: Tensor) -> Tensor:
        parts = self.project(self.before_attention(states)).view(-1, 3, HEADS, CONTEXT // HEADS).permute(1, 2, 0, 3)
        scores = parts[0] @ parts[1].transpose(1, 2) / (CONTEXT // HEADS) ** 0.5
        attention = (scores + 4 * self.bias(relations).permute(2, 0, 1)).softmax(-1)
        states = states + self.dropout(self.mix((attention @ parts[2]).transpose(0, 1).reshape(-1, CONTEXT)))
        mixed: Tensor = states + self.dropout(self.feed(states))
        return mixed


class ConversationReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(WIDTH, CONTEXT)
        self.brief = nn.Linear(WIDTH, 48)
        self.around = nn.Linear(4 * 48, CONTEXT)
        self.facts = nn.Linear(FACTS, CONTEXT)
        self.layers = nn.ModuleList([ContextLayer(), ContextLayer()])
        self.norm = nn.LayerNorm(CONTEXT)
        self.dropout = nn.Dropout(0.1)
        self.alone = nn.Linear(WIDTH, SCORES)
        self.scores = nn.Linear(CONTEXT, SCORES)
        self.sides = nn.Linear(CONTEXT, 2 * 32)
        self.relations = nn.Linear(RELATIONS + 2, 32)
        self.likeness = nn.Linear(CONTEXT, 64)
        self.pairs = nn.Linear(32, PAIRS)
        # Set after training, so that the probabilities of work are calibrated.
        self.temperature: Tensor
        self.register_buffer("temperature", torch.ones(SCORES))

    def forward(self, vectors: Tensor, sketches: Tensor, facts: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        relations = relations_of(places, sketches)
        vectors = self.dropout(vectors)
        brief = self.brief(vectors)
        edge = torch.zeros(1, brief.shape[1])
        around = [torch.cat([edge, brief])[:-1], torch.cat([brief, edge])[1:], brief[places[:, 2]], brief[places[:, 3]]]
        states = self.own(vectors) + self.dropout(self.around(torch.cat(around, 1))) + self.facts(facts)
        for layer in self.layers:
            states = layer(states, relations)
        states = self.norm(states)

        sides, alike = self.sides(states), self.likeness(states)
        meanings = nn.functional.normalize(vectors)
        similar = torch.stack([alike @ alike.T / 32, 3 * meanings @ meanings.T], -1)
        hidden = sides[:, None, :32] + sides[None, :, 32:] + 3 * self.relations(torch.cat([relations, similar], -1))
        return (self.scores(states) + self.alone(vectors)) / self.temperature, 2 * self.pairs(gelu(hidden))


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.passage = PassageEncoder()
        self.conversation = ConversationReader()
