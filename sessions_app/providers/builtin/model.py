"""SmolLM2 on CTranslate2: a chat in, text out."""

import os
from collections.abc import Callable
from pathlib import Path

import ctranslate2  # type: ignore[import-untyped]
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from sessions_app.providers.base import Chat, Emit
from sessions_app.providers.errors import ProviderError

_START, _END = "<|im_start|>", "<|im_end|>"
_ENDINGS = [_END, _START, "<|endoftext|>"]
_MAX_REPLY_TOKENS = 512


class Model:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A special token typed in a message is then spelt out as text, and cannot open a turn of its own.
        self._tokenizer.encode_special_tokens = True
        # Half of the cores, so that pages and screening stay quick during a reply.
        threads = min(4, max(1, (os.cpu_count() or 1) // 2))
        self._generator = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=threads)

    def prompt_tokens(self, chat: Chat) -> list[str]:
        tokens = []
        for message in chat:
            tokens += [_START, *self._tokens(f"{message['role']}\n{message['content']}"), _END, *self._tokens("\n")]
        return [*tokens, _START, *self._tokens("assistant\n")]

    def generate(self, chat: Chat, emit: Emit, stopped: Callable[[], bool], window: int) -> None:
        prompt = self.prompt_tokens(chat)
        room = min(_MAX_REPLY_TOKENS, window - len(prompt))
        if room <= 0:
            raise ProviderError("context_full")
        # A character can span several tokens. The decoder holds back its bytes until it is whole.
        decoder = DecodeStream(skip_special_tokens=True)
        last_token = ""

        def on_token(step: ctranslate2.GenerationStepResult) -> bool:
            nonlocal last_token
            last_token = step.token
            if text := decoder.step(self._tokenizer, step.token_id):
                emit(text)
            return stopped()

        # A small model wanders when sampled freely and loops when not sampled at all.
        self._generator.generate_batch(
            [prompt],
            include_prompt_in_result=False,
            min_length=1,
            max_length=room,
            end_token=_ENDINGS,
            sampling_temperature=0.3,
            sampling_topk=40,
            repetition_penalty=1.1,
            callback=on_token,
        )
        if last_token not in _ENDINGS:
            raise ProviderError("length")

    def close(self) -> None:
        """Ends the generator's thread, which still touches Python objects just after a reply has returned."""
        del self._generator

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)
