"""A reader for each kind of file or frame. Each hands on a `Table`."""
