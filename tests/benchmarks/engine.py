"""The engine's speed and memory, in CPU time: python -m tests.benchmarks.engine [--messages N] [FILE ...]"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from faker import Faker

from engine import CAMPMasker
from engine.detection import load_detector
from engine.detection.labelled import read_conversations
from engine.evaluation.experiment import load_scenarios
from tests.benchmarks.peer import stock_presidio

LOAD = """
import resource, time
began = time.process_time()
from engine.detection import load_detector
load_detector()
print(f"{time.process_time() - began:.2f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
"""

Faker.seed(0)
fake = Faker()


def seconds(action, *arguments):
    began = time.process_time()
    action(*arguments)
    return time.process_time() - began


def customer():
    return f"{fake.name()} of {fake.city()} wants a refund sent to {fake.email()}."


def screen(texts):
    masker = CAMPMasker(0)
    return [seconds(masker.process_turn, text, index) for index, text in enumerate(texts)]


def turn_500_against_10():
    kinds = {"the same customer": lambda: "Ask Michael Torres about the refund.", "a new customer each turn": customer}
    for name, write in kinds.items():
        times = screen([write() for _ in range(510)])
        early, late = statistics.median(times[5:15]), statistics.median(times[495:505])
        print(f"Turn 500 against turn 10, {name}: {late / early:.2f} ({1000 * early:.1f} ms at turn 10)")


def ten_times_the_text():
    samples = {repr(unit): unit * 50_000 for unit in ("7", "a", " ", "1 ", "a@", "a.")}
    samples |= {"prose": fake.text(60_000), "customers": "\n".join(customer() for _ in range(1000))}
    for name, text in samples.items():
        short, long = (min(sum(screen([text[:length]])) for _ in range(3)) for length in (5_000, 50_000))
        print(f"50,000 against 5,000 characters of {name}: {long / short:.1f} ({long:.2f} s)")


def memory_growth(messages):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    for number in range(1, messages + 1):
        screen([f"ask {fake.lexify('???????')} {fake.last_name()} re {fake.numerify('########')}"])
        if number % max(messages // 5, 1) == 0:
            print(f"Memory after {number:,} messages of unseen words: {resident():.0f} MB", flush=True)


def against_presidio(paths):
    sets = {path.stem: [[turn.text for turn in turns] for turns in read_conversations(path)] for path in paths}
    analyze, peer = stock_presidio()
    analyze(customer())
    for name, conversations in (sets or {"scenarios": [each.messages for each in load_scenarios()] * 10}).items():
        ours = theirs = 0
        for texts in conversations:
            ours += seconds(screen, texts)
            theirs += sum(seconds(analyze, text) for text in texts)
        each = 1000 * ours / sum(map(len, conversations))
        print(f"CPU time on {name} against {peer}: {ours / theirs:.2f} ({each:.2f} ms a message)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled conversations to time against Presidio")
    parser.add_argument("--messages", type=int, default=100_000, help="for memory growth; 0 skips it")
    arguments = parser.parse_args()
    print("Loading the detector:", subprocess.check_output([sys.executable, "-c", LOAD], text=True).strip())
    load_detector()
    turn_500_against_10()
    ten_times_the_text()
    memory_growth(arguments.messages)
    against_presidio(arguments.files)


if __name__ == "__main__":
    main()
