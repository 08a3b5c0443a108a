"""Writes a model as an ONNX graph with 8-bit weights."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn


def export(model: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    """The first dimension of every input is the length of the text or the conversation."""
    with TemporaryDirectory() as folder:
        exact = Path(folder) / path.name
        axes = {name: {0: "length"} for name in inputs}
        example = tuple(inputs.values())
        names = list(inputs)
        torch.onnx.export(
            model.eval(), example, exact, input_names=names, output_names=outputs, dynamic_axes=axes, dynamo=False
        )
        # Without the reduced range, sums overflow on processors that lack VNNI.
        quantize_dynamic(exact, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
