"""Downloads a Llama-style chat model from Hugging Face, and writes it as 8-bit GGUF: to_gguf.py MODEL FILE"""

import json
import sys
from pathlib import Path

import gguf
import numpy
import safetensors
from huggingface_hub import hf_hub_download

model, target = sys.argv[1:]


def download(name):
    return Path(hf_hub_download(model, name)).read_bytes()


config, tokenizer, chat = (
    json.loads(download(f"{name}.json")) for name in ("config", "tokenizer", "tokenizer_config")
)
heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(target, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["attn_q"])
writer.add_head_count_kv(heads["attn_k"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types(
    [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
)
writer.add_token_merges(merges)
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for own_name, tensor in safetensors.deserialize(download("model.safetensors")):
    assert tensor["dtype"] == "BF16"
    # A bfloat16 is the upper half of a float32.
    bits = numpy.frombuffer(tensor["data"], numpy.uint16).astype(numpy.uint32) << 16
    weights = bits.view(numpy.float32).reshape(tensor["shape"])
    name = names.get_name(own_name, try_suffixes=(".weight",))
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows of a head together, and Hugging Face one row from each half.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
