"""Writes bytecode for share K of N of a folder. Python 3.6, standard library only.

compile_child.py FOLDER K N
"""

import os
import py_compile
import sys
import warnings


def main(folder: str, share: int, shares: int) -> None:
    warnings.simplefilter("ignore")
    sources = []
    for place, folders, names in os.walk(folder):
        # Test suites are half of some libraries, and no cell imports them.
        folders[:] = [name for name in folders if name not in ("tests", "__pycache__")]
        sources += [os.path.join(place, name) for name in names if name.endswith(".py")]
    for source in sorted(sources)[share::shares]:
        try:
            py_compile.compile(source, doraise=True)
        except py_compile.PyCompileError:
            # A file that does not parse may be the very bug. The cell will show it.
            continue


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
