"""The summary of a run."""

import re
from collections import defaultdict
from collections.abc import Sequence

from compat_tests.examples.example import Example
from compat_tests.examples.verdicts import Verdicts

SOME_FAILED = 3  # as an exit status, unlike that of a crash
_NAMES_PER_CAUSE = 4
_WORST_RATIOS = 8
# Processor time is counted in ticks, so ratios of shorter times are noise.
_SHORTEST_SECONDS = 0.05
_PARTICULARS = re.compile(r"\b(?:py|RTMP)_\w+|\w*_sid_\w+|\S*example-\w+|\b0x[0-9a-f]+|\d{3,}")


def cause(error: str) -> str:
    """An error's first line without the request, keys, paths and long numbers that differ between examples."""
    return _PARTICULARS.sub("#", error.partition("\n")[0].partition(" Request: ")[0])[:200]


def print_report(examples: Sequence[Example], ours: Verdicts, theirs: Verdicts) -> None:
    """Report on examples that all pass on real H2O."""
    failures = defaultdict(list)
    for example in examples:
        if not ours[example.id].passed:
            failures[cause(ours[example.id].error)].append(example)
    for reason, group in sorted(failures.items(), key=lambda item: -len(item[1])):
        print(f"{len(group):5}  {reason}")
        print("       " + ", ".join(f"{each.id} {each.name}" for each in group[:_NAMES_PER_CAUSE]))

    passed = [example for example in examples if ours[example.id].passed]
    if passed:
        print("Worst ratios of processor time, ours over H2O's, from single runs that include warm-up.")
        print("The stock clients' polling sleeps were shortened, so these are not benchmarks.")
    ratios = {each: ours[each.id].cpu_seconds / max(theirs[each.id].cpu_seconds, _SHORTEST_SECONDS) for each in passed}
    for example in sorted(passed, key=lambda each: -ratios[each])[:_WORST_RATIOS]:
        times = f"{ours[example.id].cpu_seconds:.2f} s / {theirs[example.id].cpu_seconds:.2f} s"
        print(f"{ratios[example]:7.2f}  {times}  {example.id} {example.name}")
    if examples:
        print(f"Passed {len(passed)} of {len(examples)} that pass on real H2O ({len(passed) / len(examples):.1%})")
