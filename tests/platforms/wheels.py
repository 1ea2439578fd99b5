"""Checks with `pip download` that gitmem installs without a compiler, on each system and Python that it supports.

python -m tests.platforms.wheels [--extra NAME] [--system NAME] [--python 3.N]
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from email import message_from_bytes
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
_GLIBCS = ["2014", *(f"_2_{minor}" for minor in range(17, 36))]  # Ubuntu 22.04 has 2.35.
# Each system's wheel tags, then its `sys_platform`, `platform_system` and `platform_machine`.
SYSTEMS = {
    "linux": ([f"manylinux{glibc}_x86_64" for glibc in _GLIBCS], "linux", "Linux", "x86_64"),
    "mac-arm": (["macosx_14_0_arm64"], "darwin", "Darwin", "arm64"),
    "mac-intel": (["macosx_14_0_x86_64"], "darwin", "Darwin", "x86_64"),
    "windows": (["win_amd64"], "win32", "Windows", "AMD64"),
}


def applying(requirements, system, python):
    """The requirements whose markers hold there. pip judges markers by the machine that it runs on."""
    there = dict(zip(("sys_platform", "platform_system", "platform_machine"), SYSTEMS[system][1:], strict=True))
    there |= {"os_name": "nt" if system == "windows" else "posix", "extra": ""}
    there |= {"python_version": python, "python_full_version": f"{python}.0"}
    parsed = map(Requirement, requirements)
    return {f"{each.name}{each.specifier}" for each in parsed if not each.marker or each.marker.evaluate(there)}


def needs(wheel):
    with zipfile.ZipFile(wheel) as archive:
        metadata = next(name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        return message_from_bytes(archive.read(metadata)).get_all("Requires-Dist", [])


def versions(requirements, system, python):
    """The version of each wheel that pip takes there. Raises `CalledProcessError` if some package has none."""
    pip = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", f"--python-version={python}"]
    pip += [f"--platform={tag}" for tag in SYSTEMS[system][0]]
    found, wanted = {}, applying(requirements, system, python)
    while wanted:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*pip, "--dest", folder, *sorted(wanted)], check=True, capture_output=True, text=True)
            wheels = list(Path(folder).iterdir())
            found = dict(parse_wheel_filename(wheel.name)[:2] for wheel in wheels) | found
            needed = applying((need for wheel in wheels for need in needs(wheel)), system, python)
        wanted = {each for each in needed if canonicalize_name(Requirement(each).name) not in found}
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extra", action="append", default=[])
    parser.add_argument("--system", action="append", choices=SYSTEMS)
    parser.add_argument("--python", action="append", choices=PYTHONS)
    options = parser.parse_args()
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = sum((project["optional-dependencies"][name] for name in options.extra), project["dependencies"])
    newest, faults = {}, 0
    for python, system in product(options.python or PYTHONS, options.system or SYSTEMS):
        try:
            found = versions(requirements, system, python)
        except subprocess.CalledProcessError as error:
            print(f"{system}, Python {python}: {error.stderr.strip().splitlines()[-1]}", flush=True)
            faults += 1
            continue
        # Told to take wheels only, pip settles for an old release. A plain `pip install` would build the newer one.
        first = newest.setdefault(python, found)
        behind = [f"{name} only up to {found[name]}" for name in found if found[name] < first.get(name, found[name])]
        print(f"{system}, Python {python}: {len(found)} wheels", *behind, sep="; ", flush=True)
        faults += len(behind)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
