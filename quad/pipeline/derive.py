"""Everything that follows from a manifest and a log, with no model, index or network."""

import shutil
from pathlib import Path
from typing import Any

from quad.pipeline.kinds import load_job
from quad.pipeline.options import Finished
from quad.records.folder import RunFolder
from quad.records.outputs import SUMMARY, Outputs
from quad.records.recorder import Recorder

SCRATCH = ".deriving"


def derive(folder: RunFolder, into: Path) -> Finished[Any]:
    """Write the derived files into the folder `into`, or raise UnfinishedError."""
    job = load_job(folder)
    with folder.log() as log:
        summary = job.derive(folder.manifest, Recorder(log), Outputs(into))
        return Finished(folder.path, summary, log.seal)


def publish(folder: RunFolder) -> Finished[Any]:
    """Derive the files, and only then move them into the run. The caller holds its lock."""
    scratch = folder.path / SCRATCH
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        finished = derive(folder, scratch)
        # The summary goes last: a run that has one has all its files.
        for file in sorted(scratch.iterdir(), key=lambda each: each.name == SUMMARY):
            file.replace(folder.path / file.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return finished
