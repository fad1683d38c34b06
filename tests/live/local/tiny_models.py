"""Makes a tiny random model of each family, as safetensors and as GGUF, with what transformers computes for it.

Usage: tiny_models.py FOLDER
"""

import json
import sys
from pathlib import Path

import gguf
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

CONTROLS = ["<s>", "<|im_start|>", "<|im_end|>"]
SYSTEM, USER = "Be brief.", "Où est l'hôtel? It is past the second bridge."
REPLY = "A reply that is longer than any window, page or draft: 0123456789, café."

TURN = "<|im_start|>{{ m.role }}\n{{ m.content | trim }}<|im_end|>\n"
OPENING = "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
PLAIN = "{% for m in messages %}" + TURN + "{% endfor %}" + OPENING
# Each template uses what real ones do beyond plain Jinja.
PYTHON = "{{ bos_token + ' a b '.strip().split(' ')[-1] }}{{ 'é'.startswith('é') and 'x' | tojson }}" + PLAIN
THINKING = PLAIN + "{% if enable_thinking is defined and enable_thinking is false %}<think></think>{% endif %}"
DATED = "{{ strftime_now('%%') }}{% generation %}!{% endgeneration %}{% for m in messages %}{% break %}{% endfor %}" + PLAIN
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('no system turn') }}{% endif %}" + PLAIN

SIZES = dict(vocab_size=259, hidden_size=64, intermediate_size=96, num_hidden_layers=6, num_attention_heads=4)
SIZES |= dict(num_key_value_heads=2, max_position_embeddings=512, bos_token_id=256, eos_token_id=258, pad_token_id=256)
LLAMA3 = dict(rope_type="llama3", rope_theta=500.0, factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0)
GEMMA_ROPE = dict(
    full_attention=dict(rope_type="linear", rope_theta=1e6, factor=8.0),
    sliding_attention=dict(rope_type="default", rope_theta=1e4),
)
# The name, the architecture in GGUF, the settings and the chat template.
FAMILIES = [
    ("llama", "llama", dict(rope_parameters=LLAMA3 | dict(original_max_position_embeddings=64)), PYTHON),
    ("mistral", None, dict(sliding_window=21, head_dim=24), NO_SYSTEM),
    ("smollm3", "smollm3", dict(), DATED),
    ("qwen2", "qwen2", dict(tie_word_embeddings=True), PLAIN),
    ("qwen3", "qwen3", dict(head_dim=32), THINKING),
    ("gemma3_text", "gemma3", dict(head_dim=32, query_pre_attn_scalar=32, sliding_window=21, rope_parameters=GEMMA_ROPE), PLAIN),
]


def byte_names() -> list[str]:
    """How a byte-level tokenizer writes each byte."""
    invisible = [byte for byte in range(256) if chr(byte) not in pre_tokenizers.ByteLevel.alphabet()]
    return [chr(256 + invisible.index(byte) if byte in invisible else byte) for byte in range(256)]


def make_tokenizer(template: str) -> hf.PreTrainedTokenizerFast:
    tokenizer = Tokenizer(models.BPE({name: byte for byte, name in enumerate(byte_names())}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.add_special_tokens(CONTROLS)
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="<|im_end|>", chat_template=template)


def make_model(name: str, settings: dict) -> hf.PreTrainedModel:
    model = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(name, **SIZES, **settings)).eval()
    # As they are made, weights are so small, and norms and biases so plain, that most mistakes would not show.
    for weight in model.parameters():
        weight.data += torch.randn_like(weight) * (0.3 if weight.ndim == 1 else 0.1)
    return model


def write_gguf(path: Path, architecture: str, model: hf.PreTrainedModel, template: str) -> None:
    config, is_gemma = model.config, architecture == "gemma3"
    rope = config.rope_parameters.get("full_attention", config.rope_parameters)
    head_size = model.model.layers[0].self_attn.head_dim
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] == "llama3":
        plain = rope["rope_theta"] ** (-torch.arange(0, head_size, 2) / head_size)
        writer.add_tensor("rope_freqs.weight", (plain / model.model.rotary_emb.inv_freq).numpy())
    if is_gemma:
        writer.add_sliding_window(config.sliding_window)
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rope["factor"])
    write_vocabulary(writer, is_gemma)
    writer.add_chat_template(template)

    kind = next(kind for kind, name in gguf.MODEL_ARCH_NAMES.items() if name == architecture.replace("smollm3", "llama"))
    names = gguf.get_tensor_name_map(kind, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        weight = weight.detach() + (is_gemma and name.endswith("norm.weight"))
        if architecture in ("llama", "smollm3") and name.endswith(("q_proj.weight", "k_proj.weight")):
            weight = weight.view(-1, 2, head_size // 2, config.hidden_size).transpose(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_vocabulary(writer: gguf.GGUFWriter, is_sentence_piece: bool) -> None:
    """Either kind gives each byte its own number as its token."""
    names, kinds = byte_names(), [gguf.TokenType.NORMAL] * 256
    if is_sentence_piece:
        names = [f"<0x{byte:02X}>" for byte in range(256)]
        names[32:127] = "▁" + bytes(range(33, 127)).decode()
        kinds = [gguf.TokenType.NORMAL if len(name) == 1 else gguf.TokenType.BYTE for name in names]
        writer.add_token_scores([0.0] * 259)
        writer.add_add_space_prefix(False)
    else:
        writer.add_tokenizer_pre("gpt-2")
        writer.add_token_merges(["none"])
    writer.add_tokenizer_model("llama" if is_sentence_piece else "gpt2")
    writer.add_token_list(names + CONTROLS)
    writer.add_token_types(kinds + [gguf.TokenType.CONTROL] * 3)
    writer.add_bos_token_id(256)
    writer.add_eos_token_id(258)
    writer.add_add_bos_token(False)


def as_first_published(config: dict) -> dict:
    """Gemma's larger models are published in an older spelling, inside the settings of a model that sees."""
    text = {key: value for key, value in config.items() if key not in ("rope_parameters", "layer_types", "hidden_activation")}
    return dict(model_type="gemma3", text_config=text | dict(rope_scaling=dict(rope_type="linear", factor=8.0)))


def main(root: Path) -> None:
    torch.manual_seed(1)
    cases = []
    for name, architecture, settings, template in FAMILIES:
        model, tokenizer, paths = make_model(name, settings), make_tokenizer(template), [f"{name}:F32"]
        model.save_pretrained(root / name, max_shard_size="300KB")
        tokenizer.save_pretrained(root / name)
        if architecture:
            write_gguf(root / f"{name}.gguf", architecture, model, template)
            paths.append(f"{name}.gguf")
        if architecture == "gemma3":
            older = root / "older"
            model.save_pretrained(older)
            tokenizer.save_pretrained(older)
            (older / "config.json").write_text(json.dumps(as_first_published(model.config.to_dict())))
            (older / "chat_template.jinja").unlink()
            listed = [dict(name="tool_use", template=""), dict(name="default", template=template)]
            (older / "tokenizer_config.json").write_text(json.dumps(dict(chat_template=listed)))
            paths.append("older:F32")

        turns = [("user", f"{SYSTEM}\n\n{USER}")] if template == NO_SYSTEM else [("system", SYSTEM), ("user", USER)]
        messages = [dict(role=role, content=content) for role, content in turns]
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, enable_thinking=False)["input_ids"]
        reply = tokenizer.encode(REPLY, add_special_tokens=False)
        logits = model(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1]
        expected = logits.log_softmax(-1)[range(len(reply)), reply].tolist()
        cases += [dict(path=path, log_probabilities=expected) for path in paths]
    (root / "expected.json").write_text(json.dumps(dict(system=SYSTEM, user=USER, reply=REPLY, cases=cases)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
