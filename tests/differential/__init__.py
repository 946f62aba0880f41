"""Random configurations and histories of edits, run through tfnb and the real Terraform, and shrunk where they differ.

model     a history as data                 scope     keys, and what a reference reads
generate  random blocks                     edits     random changes, and so histories
render    a history as a case               flow      which instances feed which, without asking the engine
runner    recording and comparing           shrink    a smaller history with the same fault
"""

import sys
from pathlib import Path

# The reference tools are scripts that import one another by their bare names.
_REFERENCE = str(Path(__file__).resolve().parent.parent / "reference")
if _REFERENCE not in sys.path:
    sys.path.append(_REFERENCE)
