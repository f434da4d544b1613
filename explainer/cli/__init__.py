"""The command line: the only code that prints, exits, or touches files and git."""
