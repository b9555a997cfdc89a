"""A folder of cases, with its matrix, locks and record."""
