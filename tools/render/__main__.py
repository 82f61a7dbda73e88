from tools.project import ROOT, run_command
from tools.render.build import render

run_command(lambda: render(ROOT))
