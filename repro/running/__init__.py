"""Runs cells: workers, the one function that runs a cell, and the scheduling of many."""
