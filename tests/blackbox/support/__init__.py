"""What the black-box tests share: the program under test, the test child, gates and processes."""

from .calls import Call, Reply
from .gate import Gate
from .palms import Palms
from .processes import alive, gone, send
from .programs import child, child_script, palms_program
from .records import assert_event, fixed_part, leftovers, told
from .waiting import DEADLINE_SECONDS, eventually

__all__ = [
    "Call", "DEADLINE_SECONDS", "Gate", "Palms", "Reply", "alive", "assert_event", "child",
    "child_script", "eventually", "fixed_part", "gone", "leftovers", "palms_program", "send",
    "told",
]
