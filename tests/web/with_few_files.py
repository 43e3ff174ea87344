"""The `arena` command in a process that may open few files, so that a test can fill it."""

import resource

from arena.cli import main

OPEN_FILES = 300

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    main()
