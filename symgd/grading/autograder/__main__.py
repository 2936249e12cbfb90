"""What `run_autograder` starts."""

import sys
from pathlib import Path

from symgd.grading.autograder.running import run

if __name__ == "__main__":
    run(Path(sys.argv[1]))
