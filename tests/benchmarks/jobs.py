"""Time whole jobs: the papers' networks against other libraries, and the commands. Linux only.

python -m tests.benchmarks.jobs [--data DIR] [bp] [marquardt] [commands]
"""

import argparse
from pathlib import Path

from tests.benchmarks import commands, networks

PARTS = ("bp", "marquardt", "commands")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)} (all)")
    parser.add_argument("--data", type=Path, help="the papers' data; without it, the commands use the sample")
    args = parser.parse_args()
    for part in args.parts:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}; choose from {', '.join(PARTS)}")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")

    if "bp" in args.parts:
        print(networks.against_other_networks(), end="\n\n", flush=True)
    if "marquardt" in args.parts:
        print(networks.against_scipy(), end="\n\n", flush=True)
    if "commands" in args.parts:
        print(commands.seconds_and_memory(args.data))


if __name__ == "__main__":
    main()
