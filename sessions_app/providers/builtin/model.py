"""SmolLM2 on CTranslate2: a chat in, text out."""

import os
from collections.abc import Callable
from pathlib import Path

import ctranslate2  # type: ignore[import-untyped]
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from sessions_app.providers.errors import ProviderError
from sessions_app.providers.pieces import ChatMessage, Emit, Ending, Settings, reply_limit, stop_sequences, texts_of
from sessions_app.providers.stops import StopFilter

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

    def prompt_tokens(self, chat: list[ChatMessage]) -> list[str]:
        tokens = []
        for message in chat:
            text = "\n".join([message["role"], *texts_of(message)])
            tokens += [_START, *self._tokens(text), _END, *self._tokens("\n")]
        return [*tokens, _START, *self._tokens("assistant\n")]

    def generate(
        self,
        chat: list[ChatMessage],
        emit: Emit,
        stopped: Callable[[], bool],
        window: int,
        settings: Settings | None = None,
        on_ending: Emit = lambda _: None,
    ) -> None:
        settings = settings or {}
        prompt = self.prompt_tokens(chat)
        room = min(_MAX_REPLY_TOKENS, reply_limit(settings) or window, window - len(prompt))
        if room <= 0:
            raise ProviderError("context_full")
        # A character can span several tokens. The decoder holds back its bytes until it is whole.
        decoder = DecodeStream(skip_special_tokens=True)
        stops = StopFilter(stop_sequences(settings))
        last_token, written = "", 0
        temperature = settings.get("temperature", 0.3)

        def on_token(step: ctranslate2.GenerationStepResult) -> bool:
            nonlocal last_token, written
            last_token, written = step.token, written + 1
            if text := stops.feed(decoder.step(self._tokenizer, step.token_id) or ""):
                emit(text)
            return stops.reached or stopped()

        # A small model wanders when sampled freely and loops when not sampled at all.
        self._generator.generate_batch(
            [prompt],
            include_prompt_in_result=False,
            min_length=1,
            max_length=room,
            end_token=_ENDINGS,
            sampling_temperature=temperature or 1,
            sampling_topk=40 if temperature else 1,
            sampling_topp=max(settings.get("top_p", 1), 0.01),
            repetition_penalty=1.1,
            callback=on_token,
        )
        if stops.held:
            emit(stops.held)
        is_whole = stops.reached or last_token in _ENDINGS
        on_ending(Ending("stop" if is_whole else "length", len(prompt), written))
        if not is_whole:
            raise ProviderError("length")

    def close(self) -> None:
        """Ends the generator's thread, which still touches Python objects just after a reply has returned."""
        del self._generator

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)
