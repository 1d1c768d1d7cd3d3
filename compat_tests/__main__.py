"""Print every compatibility figure: the cases on each pairing of client and server, the examples, the support table."""

import argparse
import itertools
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from codegen import support_model, support_table
from compat_tests.cases import CASES, live
from compat_tests.examples.report import SOME_FAILED
from h2olite_backend.algorithms import registry
from h2olite_backend.core.parameters import Support

_SAMPLE_STEP = 12


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m compat_tests", description=__doc__)
    add = parser.add_argument
    add("--ci", action="store_true", help="only a sample of the cases, on H2O and on both halves")
    add("--scripts", type=Path, metavar="FOLDER", help="also run this folder's scripts")
    add("--h2o-port", type=int, metavar="N", help="run the cases on the H2O at this local port")
    return parser.parse_args()


def _check_server(
    kind: str, pairings: list[live.Pairing], names: list[str], port: int | None
) -> list[tuple[str, bool]]:
    with live.started(kind, port) as server:
        # Without a token only the way in is different.
        chosen = [live.MAIN_JOB] if "--no-auth" in kind else names
        return [live.check(pairing, server, chosen) for pairing in pairings]


def _check_cases(ci: bool, h2o_port: int | None) -> bool:
    """The ordinary tests already run every case with our client on our backend, so CI leaves that out."""
    names = live.sample(_SAMPLE_STEP) if ci else list(CASES)
    by_server: dict[str, list[live.Pairing]] = {}
    for pairing in live.PAIRINGS.values():
        if not (ci and pairing.side == "h2olite"):
            by_server.setdefault(pairing.server, []).append(pairing)
    marked = sum(CASES[name].differs is not None for name in names)
    print(f"Cases: {len(names)} of {len(CASES)}, of which {marked} mark a deliberate difference", flush=True)
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(_check_server, kind, pairings, names, h2o_port) for kind, pairings in by_server.items()]
        results = [result for future in running for result in future.result()]
    print(*(report for report, _ in results), sep="\n")
    return all(passed for _, passed in results)


def _print_support() -> None:
    print("\nSupport")
    for language, title in support_table.LANGUAGES.items():
        for kind, counted in support_table.counts(support_model.entries(language, registry.specs())).items():
            print(f"{title} {kind}: " + ", ".join(f"{counted[support]} {support.value}" for support in Support))


def _print_examples(scripts: Path | None) -> bool:
    """Whether every run finished. A share below 100% is a figure and not a failure."""
    sources = {"H2O's examples": [], **({"Scripts": [str(scripts)]} if scripts else {})}
    statuses = set()
    for (title, folder), client in itertools.product(sources.items(), ("ours", "stock")):
        print(f"\n{title}, with {'our' if client == 'ours' else 'the stock'} clients", flush=True)
        command = [sys.executable, "-m", "compat_tests.examples", *folder, "--client", client]
        statuses.add(subprocess.run(command).returncode)
    return statuses <= {0, SOME_FAILED}


def main() -> int:
    options = _parse_arguments()
    # Leaving by an exception stops the servers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    passed = _check_cases(options.ci, options.h2o_port)
    _print_support()
    if not options.ci:
        passed &= _print_examples(options.scripts)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
