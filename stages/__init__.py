"""The DVC stages. Each reads params.yaml, calls `pgcc.lab` and writes its outputs."""

import os

# Before any of these packages is imported, here and in worker processes.
os.environ.update(DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true", ORT_DISABLE_TELEMETRY="1")
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch on huge pages: far fewer page faults
