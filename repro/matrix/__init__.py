"""The matrix, its locks and the record; turns cases into cells."""
