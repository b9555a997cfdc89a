"""Chooses the cells of `try`, `check` and `bisect`, and reads their verdicts. It runs and judges nothing."""
