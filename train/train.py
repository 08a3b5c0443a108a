"""From the labelled data to the judge's weights. The README says how to run it."""

import argparse
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import torch

from encoder import WIDTH, ShippedTrunk, Trunk, copy_tokenizer
from export import export
from matcher import train_matcher
from questions import train_questions
from reader import FACTS
from train_reader import train_reader

HERE = Path(__file__).parent
SHIPPED = HERE.parent / "packages/judge/weights"


def read_lines(path: Path) -> list[Any]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder that holds corpus/ and labelled/")
    parser.add_argument("work", type=Path, help="a folder for checkpoints; empty it to train anew")
    parser.add_argument("--epochs", type=int, default=4)
    given = parser.parse_args()
    weights = given.work / "weights"
    weights.mkdir(parents=True, exist_ok=True)

    copy_tokenizer(weights)
    subprocess.run(["node", HERE / "prepare.ts", given.sources, given.work], check=True)
    ids, states = torch.arange(9, dtype=torch.int32), torch.zeros(9, WIDTH)
    export(Trunk(), {"ids": ids}, ["states", "sketch"], weights / "trunk.onnx")
    trunk = ShippedTrunk(weights / "trunk.onnx")

    reader = train_reader(trunk, read_lines(given.work / "windows.jsonl"), given.epochs, given.work / "reader.pt")
    export(reader.passage, {"states": states, "shapes": ids % 3}, ["vector", "tags"], weights / "passage.onnx")
    places = torch.zeros(9, 4, dtype=torch.int32)
    window = {"vectors": states, "sketches": states + 1, "facts": torch.zeros(9, FACTS), "places": places}
    export(reader.conversation, window, ["scores", "pairs"], weights / "conversation.onnx")

    gists, answers = (read_lines(given.work / f"{name}.jsonl") for name in ("gists", "answers"))
    matcher = train_matcher(trunk, gists, answers, given.epochs, given.work / "matcher.pt")
    export(matcher, {"states": states, "sketch": states[0]}, ["vector", "calibration"], weights / "gist.onnx")

    questions = train_questions(trunk, read_lines(given.work / "questions.jsonl"), given.work / "questions.pt")
    export(questions, {"states": states, "shapes": ids % 3}, ["intent", "terms", "tags"], weights / "question.onnx")
    shutil.copytree(weights, SHIPPED, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
