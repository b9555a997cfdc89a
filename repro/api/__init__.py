"""The case API. Python 3.6, standard library only."""
