"""Why one release runs no case."""

CAUSES = {
    "cannot import name 'BaseParallelWrapper'": "This release imports a name that PettingZoo 1.22.3 spells otherwise"
}
