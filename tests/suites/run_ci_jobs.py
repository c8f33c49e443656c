"""run_ci_jobs.py PAGE: runs the commands of the page's GitHub and GitLab jobs, and says which fail and what is kept."""

import pathlib
import re
import shutil
import subprocess
import sys

import yaml  # type: ignore


def run(commands, artifacts):
    shutil.rmtree("traces", ignore_errors=True)
    for command in commands:
        status = subprocess.run(["bash", "-ec", command], stdout=sys.stderr).returncode
        if status:
            print(f"failed with {status}: {command}")
    for path in sorted(pathlib.Path(artifacts).iterdir()):
        if path.stat().st_size:
            print("kept", path)


github, gitlab = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", pathlib.Path(sys.argv[1]).read_text(), re.S))
steps = github["jobs"]["opencl"]["steps"]
run([step["run"] for step in steps if "run" in step], steps[-1]["with"]["path"])
job = gitlab["opencl"]
run(job["script"] + job["after_script"], *job["artifacts"]["paths"])
