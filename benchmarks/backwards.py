"""Runs the full matrix in reverse order and compares it with the record: no cell may depend on an earlier one.

python -m benchmarks.backwards
"""

import sys

import pytest

from repro.catalogue.matrix import BUILT_IN


class Backwards:
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items.reverse()


if __name__ == "__main__":
    sys.exit(pytest.main([str(BUILT_IN), "--matrix=full", "-q", *sys.argv[1:]], plugins=[Backwards()]))
