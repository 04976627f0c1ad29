"""Loading a Hugging Face model so that it runs none of its own code and decodes greedily."""

from typing import Any

import torch
import transformers

from spanlock.remote.connections import printable
from spanlock.systems.devices import has_bf16
from spanlock.systems.protocol import PredictionError

_TOKEN_SETTINGS = (
    "bos_token_id",
    "decoder_start_token_id",
    "eos_token_id",
    "forced_bos_token_id",
    "pad_token_id",
)
# A tokenizer that knows no limit states an enormous one.
_NO_LIMIT = 10**9


def load(name: str, device: str | None) -> tuple[Any, Any]:
    """The tokenizer, and the model on the device given or on the best that there is."""
    # Its bars would fight with the run's on a terminal, and fill a log elsewhere.
    transformers.logging.disable_progress_bar()
    try:
        place = torch.device(device or _best_device())
        torch.empty(0, device=place)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise PredictionError(f"Cannot use the device {device}: {printable(str(error))}") from None
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        _check_generates(name, config)
        tokenizer = load_tokenizer(name)
        model = _weights(name, config, place)
    except PredictionError:
        raise
    except Exception as error:
        # The hub, the tokenizers and each format of weights fail with exceptions of their own.
        if "trust_remote_code" in str(error):
            cause = (
                "it needs code of its own, which Spanlock never runs. Run it from a program of your"
                " own, with cmd:COMMAND."
            )
        else:
            cause = printable(str(error))
        raise PredictionError(f"Cannot load {name}: {cause}") from error
    # A model's own settings may ask for sampling, beams or penalties on repeated words.
    tokens = {key: getattr(model.generation_config, key, None) for key in _TOKEN_SETTINGS}
    model.generation_config = transformers.GenerationConfig(do_sample=False, num_beams=1, **tokens)
    return tokenizer, model


def load_tokenizer(name: str) -> Any:
    """Without its files, Transformers makes one that reads every word as unknown, or as nothing."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    pieces = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
    if not any(piece.isalnum() or piece[1:].isalnum() for piece in pieces):
        raise PredictionError(
            f"{name} has no tokenizer files. Copy them from the model that it was trained from,"
            " or save them there with tokenizer.save_pretrained."
        )
    return tokenizer


def position_limit(tokenizer: Any, model: Any) -> int:
    """The most tokens that the model takes."""
    config = model.config.encoder if hasattr(model.config, "encoder") else model.config
    limits = [
        getattr(config.get_text_config(), "max_position_embeddings", None),
        tokenizer.model_max_length,
        _NO_LIMIT,
    ]
    return int(min(limit for limit in limits if limit))


def _best_device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or "cpu"


def _check_generates(name: str, config: Any) -> None:
    is_masked = any(kind.endswith("ForMaskedLM") for kind in config.architectures or ())
    if is_masked and not config.is_encoder_decoder:
        raise PredictionError(f"{name} is an encoder. Give a seq2seq model or a chat model.")


def _weights(name: str, config: Any, device: Any) -> Any:
    loader = (
        transformers.AutoModelForSeq2SeqLM
        if config.is_encoder_decoder
        else transformers.AutoModelForCausalLM
    )
    # Half precision is slow on most processors.
    usual = torch.float32 if device.type == "cpu" else "auto"
    model, report = loader.from_pretrained(
        name,
        trust_remote_code=False,
        weights_only=True,
        dtype=torch.bfloat16 if has_bf16(device) else usual,
        output_loading_info=True,
    )
    if missing := sorted(report["missing_keys"]):
        raise PredictionError(
            f"{name} lacks weights that it needs to write text, such as {missing[0]}."
            " Give a seq2seq model or a chat model."
        )
    return model.to(device).eval()
