"""A made-up library with a long git history, in which a bug is fixed a third of the way along."""

import subprocess
from pathlib import Path

SCRIPT = "import sums\nassert sums.add(2, 2) == 4\n"


def write_history(folder: Path, commits: int, modules: int = 200) -> None:
    """Leaves a repository whose first commit is tagged `first`, and `sums_bug.py` beside it."""
    stream = []
    for number in range(commits):
        files = {f"sums/part{number % modules}.py": f"REVISION = {number}\n"}
        if number == 0:
            files |= {f"sums/part{part}.py": "REVISION = 0\n" for part in range(modules)}
        if number in (0, commits // 3):
            files["sums/__init__.py"] = f"def add(one, other):\n    return one + other + {int(number == 0)}\n"
        stream.append(f"commit refs/heads/main\ncommitter <> {1_700_000_000 + number} +0000\ndata 6\nchange\n")
        stream += [f"M 100644 inline {name}\ndata {len(text)}\n{text}" for name, text in files.items()]
        if number == 0:
            stream.append("reset refs/tags/first\nfrom refs/heads/main\n\n")
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="".join(stream), text=True, check=True)
    folder.with_name("sums_bug.py").write_text(SCRIPT)
