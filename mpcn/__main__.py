"""`python -m mpcn`, which is how torchrun starts it."""

import sys

from mpcn.cli import main

sys.exit(main())
