"""The `subloc` command. Each subcommand imports its dependencies lazily, for a fast start."""
