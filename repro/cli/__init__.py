"""The command line. Each subcommand's file defines `command`, which returns the exit code."""
