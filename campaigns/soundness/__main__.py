import argparse
import sys

from campaigns import soundness


def main():
    parser = argparse.ArgumentParser(prog="python -m campaigns.soundness", description=soundness.__doc__)
    parser.add_argument("--cases", type=int, default=5000, help="how many verdicts and bounds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=2.0, help="seconds for each call")
    parser.add_argument("--family", nargs="+", choices=soundness.FAMILIES, default=list(soundness.FAMILIES))
    options = parser.parse_args()
    ledger = soundness.run(
        options.cases, options.seed, options.timeout, options.family, lambda line: print(line, file=sys.stderr)
    )
    print(ledger.table())
    sys.exit(bool(ledger.faults))


if __name__ == "__main__":
    main()
