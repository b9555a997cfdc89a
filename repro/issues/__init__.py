"""Reads reports as people paste them."""
