"""What every stage needs. A change here reruns the whole pipeline, so it stays small."""
