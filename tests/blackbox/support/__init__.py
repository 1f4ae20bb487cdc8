"""What the black-box tests share: the program under test, the test child, gates and processes."""

from .calls import Call, Reply
from .gate import Gate
from .palms import Palms
from .processes import alive, gone, send
from .programs import child, child_script, palms_program
from .waiting import DEADLINE_SECONDS, eventually

__all__ = [
    "Call", "DEADLINE_SECONDS", "Gate", "Palms", "Reply", "alive", "child", "child_script",
    "eventually", "gone", "palms_program", "send",
]
