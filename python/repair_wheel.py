"""Runs `auditwheel repair` with these arguments, on a wheel that was built on Debian or Ubuntu.

It differs in two ways. The manylinux policy takes GLib and X11 for granted, which a small container
lacks, so those are copied in too. And the wheel gets the licence of each library that is copied.
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc

# What even the smallest system with Python has.
ALWAYS_THERE = re.compile(r"lib(c|m|mvec|dl|rt|util|pthread|resolv|anl|z|gcc_s|stdc\+\+)\.so")


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def narrow_policy(folder: Path) -> None:
    """auditwheel has no option for this, so python/requirements.txt pins its version."""
    files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(files[Libc.GLIBC].read_text())
    for policy in policies:
        policy["lib_whitelist"] = list(filter(ALWAYS_THERE.match, policy["lib_whitelist"]))
    files[Libc.GLIBC] = folder / "policy.json"
    files[Libc.GLIBC].write_text(json.dumps(policies))


def packages_to_copy(wheel: zipfile.ZipFile, folder: Path) -> set[str]:
    wheel.extractall(folder)
    linked = re.findall(r"(\S+) => (/\S+)", output("ldd", *folder.rglob("*.so")))
    names = {Path(path).resolve().name for name, path in linked if not ALWAYS_THERE.match(name)}
    owners = output("dpkg-query", "--search", *(f"*/{name}" for name in names))
    if unowned := [name for name in names if f"/{name}\n" not in owners]:
        sys.exit(f"no package holds {', '.join(unowned)}, so the licence is not known")
    return set(re.findall(r"^([^:\s]+):", owners, re.M))


def add_licences(path: str, folder: Path) -> None:
    with zipfile.ZipFile(path, "a") as wheel:
        info = next(name for name in wheel.namelist() if name.endswith(".dist-info/WHEEL"))
        home = f"{Path(info).parent}/licenses/libraries"
        packages = sorted(packages_to_copy(wheel, folder))
        for package in packages:
            wheel.write(f"/usr/share/doc/{package}/copyright", f"{home}/{package}")
        # Those files refer to these, in place of quoting them.
        for text in Path("/usr/share/common-licenses").iterdir():
            wheel.write(text, f"{home}/common-licenses/{text.name}")
        form = "${Package}: apt-get source ${source:Package}=${source:Version}\n"
        system = re.findall(r'PRETTY_NAME="(.*)"', Path("/etc/os-release").read_text())[0]
        wheel.writestr(
            f"{home}/SOURCES",
            f"The libraries in xlmason.libs come from {system}. Their source code:\n\n"
            + output("dpkg-query", "--show", "--showformat", form, *packages),
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        narrow_policy(Path(folder))
        add_licences(sys.argv[1], Path(folder))
        sys.argv.insert(1, "repair")
        sys.exit(auditwheel.main.main())


if __name__ == "__main__":
    main()
