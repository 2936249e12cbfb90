import argparse
import sys

from campaigns import matrices


def main():
    parser = argparse.ArgumentParser(prog="python -m campaigns.matrices", description=matrices.__doc__)
    parser.add_argument("--cases", type=int, default=200, help="how many questions of each family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=2.0, help="seconds for each call")
    known = {family.__name__: family for family in matrices.FAMILIES + matrices.VALUES}
    parser.add_argument("--families", nargs="+", choices=known, default=list(known))
    options = parser.parse_args()
    families = [known[name] for name in options.families]
    ledger = matrices.run(
        options.cases, options.seed, options.timeout, lambda line: print(line, file=sys.stderr), families
    )
    print(ledger.table())
    sys.exit(bool(ledger.faults))


if __name__ == "__main__":
    main()
