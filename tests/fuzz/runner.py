"""The command line that the fuzzers share. A check builds its case from a seed, so a failure can be run again."""

import argparse
import itertools
import random
import sys
import time


def fuzz(name, check, first_seed, seconds):
    """Run one check, and print its shortest failure with the values that the check held."""
    deadline, failures = time.monotonic() + seconds, []
    for seed in itertools.count(first_seed):
        try:
            check(random.Random(seed))
        except Exception as error:
            held = error.__traceback__.tb_next.tb_frame.f_locals
            values = (f"\n  {key} = {getattr(value, 'text', value)!r}" for key, value in held.items() if key != "rng")
            failures.append(f"seed {seed}: {error!r}{''.join(values)}")
        if time.monotonic() >= deadline:
            break
    print(f"{name}: {seed - first_seed + 1:,} cases, {len(failures)} failed", min(failures, key=len, default=""))
    return len(failures)


def main(checks, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("checks", nargs="*", default=list(checks), metavar="CHECK", help=", ".join(checks))
    parser.add_argument("--seconds", type=float, default=60, help="in all; 0 runs one case")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    share = options.seconds / len(options.checks)
    sys.exit(sum(fuzz(name, checks[name], options.first_seed, share) for name in options.checks) > 0)
