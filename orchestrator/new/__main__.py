import sys

from orchestrator.new.cli import main

if __name__ == "__main__":
    sys.exit(main())
