"""The public API's properties, with the real detector. masking/test_reply.py has them for masking alone."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from random import Random

from engine import CAMPMasker
from engine.values.entities import ALWAYS_BLOCKED
from tests.engine.detection.examples import BLOCKED, HARMLESS, MARK, OTHERS

TEXTS = [MARK.sub(r"\2", example) for example in OTHERS + BLOCKED + HARMLESS]
SEEDS = range(60)


def message(random):
    return "\n\n".join(random.sample(TEXTS, random.randint(1, 3)))


def masker_with(seed):
    masker = CAMPMasker(threshold=0)
    masker.conversation.state.secret = str(seed)
    return masker


def without_blocked_values(text, entities):
    for entity in reversed(entities):
        if entity.entity_type in ALWAYS_BLOCKED:
            text = f"{text[: entity.start]}[BLOCKED]{text[entity.end :]}"
    return text


def test_restoring_gives_back_all_but_the_blocked_values():
    for seed in SEEDS:
        masker, text = masker_with(seed), message(Random(seed))
        result = masker.process_turn(text, 0)
        assert masker.demask_response(result.sent_to_llm) == without_blocked_values(text, result.entities)


def test_any_chunking_restores_and_redacts_as_the_whole_does():
    for seed in SEEDS:
        masker, random = masker_with(seed), Random(seed)
        reply = masker.process_turn(message(random), 0).sent_to_llm + "\n\n" + MARK.sub(r"\2", random.choice(BLOCKED))
        cuts = sorted(random.choices(range(len(reply)), k=random.randint(5, 40)))
        chunks = [reply[start:end] for start, end in pairwise([0, *cuts, len(reply)])]
        assert "".join(masker.demask_stream(chunks)) == masker.demask_response(reply)


def test_sessions_in_parallel_threads_end_as_they_do_alone():
    def converse(seed):
        masker = masker_with(seed)
        results = [masker.process_turn(text, turn) for turn, text in enumerate(TEXTS[seed::16])]
        replies = [masker.demask_response(result.sent_to_llm) for result in results]
        return results, replies, masker.conversation.state.to_dict()

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(converse, range(8)))
    assert together == list(map(converse, range(8)))
