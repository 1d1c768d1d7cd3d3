"""Run H2O's examples on h2olite, and report the share that passes among those that pass on real H2O."""

import argparse
import os
import re
import signal
import sys
from collections import Counter
from pathlib import Path

from compat_tests.examples import extract
from compat_tests.examples.example import ALGORITHMS, Example
from compat_tests.examples.report import SOME_FAILED, cause, print_report
from compat_tests.examples.runner import Setup, run_all
from compat_tests.examples.verdicts import Verdicts
from h2olite_backend.algorithms import registry

# Fixed for real H2O, whose verdicts are cached.
TIMEOUT = 60


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m compat_tests.examples", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="run this folder's scripts instead of H2O's examples")
    add("--language", choices=["python", "r"], help="default: both")
    add("--client", choices=["ours", "stock"], default="ours", help="the client to run on our backend")
    add("--data", type=Path, default=os.environ.get("H2OLITE_TEST_DATA"), help="a copy of H2O's public data bucket")
    add("--algorithm", nargs="+", choices=[*ALGORITHMS, "none"], metavar="NAME", help="only those using one of these")
    add("--without", nargs="+", choices=ALGORITHMS, default=[], metavar="NAME", help="not those using one of these")
    add("--topic", nargs="+", choices=extract.TOPICS)
    add("--match", default="", metavar="REGEX", help="only those whose id, name or text matches")
    add("--failed", action="store_true", help="only those that failed when last run with this client")
    add("--show", metavar="ID", help="print an example, by id or name, and its last errors")
    add("--timeout", type=float, default=TIMEOUT, help="processor seconds for each example on our side")
    add("--verbose", action="store_true", help="print each of our verdicts as it comes")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--known-only", action="store_true", help="start no JVM: leave out examples with no cached verdict")
    add("--reference-only", action="store_true", help="only fill the cache of real H2O's verdicts")
    return parser.parse_args()


def _is_selected(example: Example, options: argparse.Namespace) -> bool:
    return (
        (not options.topic or example.topic in options.topic)
        and (not options.algorithm or not set(options.algorithm).isdisjoint(example.algorithms or {"none"}))
        and example.algorithms.isdisjoint(options.without)
        and re.search(options.match, f"{example.id} {example.name}\n{example.text}") is not None
    )


def _expected_cost(example: Example) -> tuple[bool, int]:
    large = re.search("bigdata|allyears2k|covtype|higgs|Grid|h2o.grid", example.text) is not None
    return large, max((list(ALGORITHMS).index(name) for name in example.algorithms), default=-1)


def _run(examples: list[Example], setup: Setup, verdicts: Verdicts, verbose: bool) -> None:
    for number, (example, verdict) in enumerate(run_all(sorted(examples, key=_expected_cost), setup), 1):
        verdicts.record(example.id, verdict)
        if verbose:
            outcome = f"{verdict.seconds:.1f} s {cause(verdict.error) or 'passed'}"
            print(f"{setup.side} {number}/{len(examples)} {example.id} {example.name} {outcome}", file=sys.stderr)


def _show(example: Example, options: argparse.Namespace) -> None:
    print(f"# {example.id} {example.name} ({example.topic})\n{example.text}")
    if reason := example.reason_to_skip(options.data):
        print(f"Skipped: {reason}")
    for side in ("reference", options.client):
        verdict = Verdicts(example.language, side).get(example.id)
        print(f"--- {side}: {(verdict.error or 'passed') if verdict else 'not run'}")


def _compare(examples: list[Example], language: str, options: argparse.Namespace) -> bool:
    """Run and report one language's examples; True if all that count passed."""
    data = options.data.resolve() if options.data else None
    theirs, ours = Verdicts(language, "reference"), Verdicts(language, options.client)
    built = set(ALGORITHMS) if options.reference_only else {*registry.NAMES, "automl"}
    left_out: Counter[str] = Counter()
    runnable = []
    for example in examples:
        if reason := example.reason_to_skip(data):
            left_out[f"skipped: {reason}"] += 1
        elif missing := example.algorithms - built:
            left_out[f"set apart: needs {min(missing)}"] += 1
        elif options.failed and (example.id not in ours or ours[example.id].passed):
            left_out["did not fail last time"] += 1
        else:
            runnable.append(example)

    if not options.known_only:
        unknown = [example for example in runnable if example.id not in theirs]
        _run(unknown, Setup(language, "reference", data, TIMEOUT), theirs, verbose=True)
    left_out["lack a verdict from real H2O"] = sum(example.id not in theirs for example in runnable)
    known = [example for example in runnable if example.id in theirs]
    counted = [example for example in known if theirs[example.id].passed]
    left_out["do not pass on real H2O"] = len(known) - len(counted)
    print(f"{language}: {len(examples)} distinct examples, of which {len(counted)} count")
    print("; ".join(f"{count} {reason}" for reason, count in left_out.most_common() if count), flush=True)
    if options.reference_only:
        return True
    _run(counted, Setup(language, options.client, data, options.timeout), ours, options.verbose)
    print_report(counted, ours, theirs)
    return all(ours[example.id].passed for example in counted)


def main() -> int:
    options = _parse_arguments()
    # Leaving by an exception stops the server and the client.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    all_passed, any_found = True, False
    for language in [options.language] if options.language else ["python", "r"]:
        examples = extract.from_folder(options.folder, language) if options.folder else extract.from_reference(language)
        if options.show:
            examples = [example for example in examples if options.show in (example.id, example.name)]
            for example in examples:
                _show(example, options)
        elif examples := [example for example in examples if _is_selected(example, options)]:
            all_passed &= _compare(examples, language, options)
        any_found |= bool(examples)
    if not any_found:
        sys.exit("No example matches.")
    return 0 if all_passed else SOME_FAILED


if __name__ == "__main__":
    sys.exit(main())
