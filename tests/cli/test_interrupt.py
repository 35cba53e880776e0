import subprocess
import sys

INTERRUPTED_IN_EXEC = """
import sys
from porter import cli
cli._run = lambda *_: exec("raise KeyboardInterrupt")
sys.exit(cli.entry_point())
"""


def test_the_status_is_130_wherever_the_interrupt_lands(tmp_path):
    (tmp_path / "interrupted.py").write_text(INTERRUPTED_IN_EXEC)
    done = subprocess.run([sys.executable, "-m", "interrupted"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "error: interrupted\n")
