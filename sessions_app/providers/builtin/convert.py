"""Turning SmolLM2's published weights into an int8 CTranslate2 model. The stock converter needs PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 in which the weights are stored)
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec  # type: ignore[import-untyped]
from safetensors import safe_open
from tokenizers import Tokenizer


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        num_heads_kv=config["num_key_value_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        pre_norm=True,
        rms_norm=True,
        # Zero means that the whole of each head is rotated.
        rotary_dim=0,
        rotary_base=config["rope_theta"],
        rotary_interleave=False,
    )
    with safe_open(source / "model.safetensors", framework="numpy") as weights:
        _fill(spec.decoder, weights)

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    vocabulary = [tokenizer.id_to_token(number) for number in range(config["vocab_size"])]
    spec.register_vocabulary(vocabulary)
    spec.config.unk_token = vocabulary[0]
    spec.config.bos_token = vocabulary[config["bos_token_id"]]
    spec.config.eos_token = vocabulary[config["eos_token_id"]]
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def _fill(decoder: Any, weights: Any) -> None:
    def stacked(*names: str) -> Any:
        return np.concatenate([weights.get_tensor(f"model.{name}.weight").astype(np.float32) for name in names])

    decoder.scale_embeddings = False
    # SmolLM2 uses one matrix for its input and its output.
    decoder.embeddings.weight = stacked("embed_tokens")
    decoder.projection.weight = stacked("embed_tokens")
    decoder.layer_norm.gamma = stacked("norm")
    for number, layer in enumerate(decoder.layer):
        prefix, attention = f"layers.{number}", layer.self_attention
        attention.layer_norm.gamma = stacked(f"{prefix}.input_layernorm")
        attention.linear[0].weight = stacked(*(f"{prefix}.self_attn.{part}_proj" for part in "qkv"))
        attention.linear[1].weight = stacked(f"{prefix}.self_attn.o_proj")
        layer.ffn.layer_norm.gamma = stacked(f"{prefix}.post_attention_layernorm")
        layer.ffn.linear_0.weight = stacked(f"{prefix}.mlp.gate_proj")
        layer.ffn.linear_0_noact.weight = stacked(f"{prefix}.mlp.up_proj")
        layer.ffn.linear_1.weight = stacked(f"{prefix}.mlp.down_proj")
