from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from engine import DEFAULT_PRESET, PRESETS, Policy, parse_policy
from engine.evaluation import (
    Accuracy,
    Balance,
    holds_questions,
    measure,
    read_conversations,
    read_questions,
    weigh,
    weigh_spans,
)
from sessions_app.management.balances import HOW_QUESTIONS_COUNT, HOW_SPANS_COUNT, balance_table, by_named_policy
from sessions_app.management.tables import as_table, share
from sessions_app.policies.selectors import stored_policies


class Command(BaseCommand):
    help = "Count the values hidden and the facts kept in labelled conversations. Nothing is stored or sent."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="JSON Lines, one conversation a line")
        parser.add_argument("--policy", default="", help="score only this policy: its name or exported file")
        parser.add_argument("--show", type=int, default=0, metavar="N", help="print the first N mistakes")

    def handle(self, *args: Any, file: Path, policy: str, show: int, **options: Any) -> None:
        try:
            score = _score_questions if holds_questions(file) else _score_spans
            report, mistakes = score(file, policy)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except ValueError as error:
            raise CommandError(str(error)) from None
        self.stdout.write("\n\n".join(filter(None, [*report, "\n".join(mistakes[: max(show, 0)])])))


def _score_questions(file: Path, asked: str) -> tuple[list[str], list[str]]:
    questions = read_questions(file)
    if asked:
        name, rules = _find_policy(asked)
        balance = weigh(questions, rules)
        return [balance_table({name: balance}), HOW_QUESTIONS_COUNT], balance.mistakes
    names = {named: _policy_called(named)[0] for named in {question.policy for question in questions}}
    questions = [replace(question, policy=names[question.policy]) for question in questions]
    as_named = by_named_policy(questions, lambda name: _policy_called(name)[1])
    report = [
        f"Each question under the policy that it names, or else the default\n{balance_table(as_named)}",
        f"All of them under each preset\n{_under_presets(partial(weigh, questions))}",
        HOW_QUESTIONS_COUNT,
    ]
    return report, [mistake for balance in as_named.values() for mistake in balance.mistakes]


def _score_spans(file: Path, asked: str) -> tuple[list[str], list[str]]:
    conversations = read_conversations(file)
    name, rules = _find_policy(asked)
    result = measure(rules, tqdm(conversations, unit="conversation", disable=None, leave=False))
    weigh_under = partial(weigh_spans, conversations=conversations)
    report = [
        f"{name} policy, threshold {rules.threshold}, on {len(conversations):,} conversations",
        "\n".join(_report(result)),
        balance_table({name: weigh_under(rules)}) if asked else f"Under each preset\n{_under_presets(weigh_under)}",
        HOW_SPANS_COUNT,
    ]
    return report, result.mistakes


def _under_presets(weigh_under: Callable[[Policy], Balance]) -> str:
    presets = tqdm(PRESETS.items(), unit="preset", disable=None, leave=False)
    return balance_table({name: weigh_under(rules) for name, rules in presets})


def _find_policy(asked: str) -> tuple[str, Policy]:
    try:
        return _policy_called(asked)
    except ValueError as error:
        if not Path(asked).is_file():
            raise ValueError(f"{error} Nor is it a file.") from None
    return parse_policy(Path(asked).read_bytes())


def _policy_called(asked: str) -> tuple[str, Policy]:
    """The installation's own, or else a preset. With no name, the default."""
    known = {policy.name: policy.rules for policy in stored_policies()}
    known |= {name: PRESETS[name] for name in (DEFAULT_PRESET, *PRESETS) if name not in known}
    for name, rules in known.items():
        if asked.casefold() in ("", name.casefold()):
            return name, rules
    raise ValueError(f"{asked} is not one of the policies: {', '.join(known)}.")


def _report(result: Accuracy) -> list[str]:
    headings = (
        "Type",
        "Labelled",
        "Hidden once triggered",
        "Detected, but sent before the trigger",
        "Kept by the policy",
    )
    columns = result.hidden, result.sent_early, result.kept
    counts = [(kind, total, [each[kind] for each in columns]) for kind, total in result.labelled.most_common()]
    counts.append(("All", result.labelled.total(), [each.total() for each in columns]))
    rows = [(kind, total, *(share(part, total) for part in parts)) for kind, total, parts in counts]
    return [
        as_table([headings, *rows]),
        f"\nOther words masked: {share(result.other_words_masked, result.other_words, 2)}",
        f"Messages with another word masked: {share(result.messages_overmasked, result.messages)}",
        f"CPU time a message: {1000 * result.seconds / result.messages:.1f} ms",
    ]
