"""`porter dataset`, whose subcommand NAME is the module `dataset_NAME` beside this one."""

from __future__ import annotations

COMMANDS = {
    "build": "translate and check CUDA, and keep the pairs that match",
    "synth": "make new CUDA kernels to build from",
    "verify": "run a dataset's pairs again, on this machine's devices",
    "stats": "show yield, diversity and causes of rejection",
    "export": "write JSONL to train on, and a dataset card",
}
SUMMARY = "Build datasets of CUDA and its ports, each pair with evidence that can be run again."
START = "porter dataset build SOURCE --to hip -o DIR"
