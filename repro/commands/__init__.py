"""One file for each subcommand. Each defines `command`, which returns the exit code."""
