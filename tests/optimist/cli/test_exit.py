import subprocess
import sys

LEARNER = """
class Logging:
    log = open("played.txt", "w")

    def reset(self, state):
        pass

    def play(self, state):
        self.log.write("x")
        return 0

    def update(self, state, action, reward, next_state):
        pass
"""


def test_a_file_that_a_learner_leaves_open_is_written_at_exit(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER)
    command = "run mine:Logging --env riverswim --horizon 7 --runs 1 --engine reference"
    subprocess.run([sys.executable, "-m", "optimist", *command.split()], cwd=tmp_path, check=True)
    assert (tmp_path / "played.txt").read_text() == "x" * 7
