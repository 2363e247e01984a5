import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

PLANT_EVERY_DEFINITION_UNCHANGED = """
from verification.mutation import __main__ as tool, planting, scope
tool._load_everything()
planter, mutants = planting.Planter(scope.ROOT), scope.all_mutants()
for mutant in {(one.file, one.owner): one for one in mutants}.values():
    planter.plant(mutant.undone())
print(len(mutants))
"""


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_every_definition_in_scope_can_be_replaced():
    assert int(python("-c", PLANT_EVERY_DEFINITION_UNCHANGED)) > 1000
