"""Installs a conda-forge package into a new folder, for users who have no conda client."""

import argparse
import asyncio
import os
from pathlib import Path

import rattler


async def install(spec: str, folder: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, folder, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", help="such as openjdk=21")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    asyncio.run(install(args.spec, args.folder))
    # rattler's worker threads can abort an interpreter that is shutting down, so skip that.
    os._exit(0)


if __name__ == "__main__":
    main()
