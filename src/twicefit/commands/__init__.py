"""The subcommands. Each imports its heavy libraries only when it runs, to keep --help instant."""
