"""The table of values hidden and facts kept, which `camp compare` and `camp evaluate` print."""

from collections.abc import Callable, Mapping, Sequence

from engine import Policy
from engine.evaluation import Balance, Question, weigh
from sessions_app.management.tables import as_table, share

HOW_QUESTIONS_COUNT = (
    "A value is hidden if no request held it, in any letter case.\n"
    "A fact is kept if the last request held it as typed, or held the hint that its question accepts for it."
)
HOW_SPANS_COUNT = (
    "Every labelled span counts as a value to hide, even one of a kind that the policy keeps.\n"
    "Spans name no facts, so each word outside them counts as a fact, which is kept if it was not masked.\n"
    'Both are counted as each message first left. To count what answers need, use a file with "hide" and "keep".'
)


def by_named_policy(questions: Sequence[Question], policy_called: Callable[[str], Policy]) -> dict[str, Balance]:
    names = dict.fromkeys(question.policy for question in questions)
    return {name: weigh([each for each in questions if each.policy == name], policy_called(name)) for name in names}


def balance_table(balances: Mapping[str, Balance]) -> str:
    rows = [
        (name, _of(each.hidden, each.values), _of(each.kept, each.facts), _of(each.faultless, each.conversations))
        for name, each in balances.items()
    ]
    return as_table([("Policy", "Values hidden", "Facts kept", "Conversations with no fault"), *rows])


def _of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({share(part, whole)})" if whole else "-"
