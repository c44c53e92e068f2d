"""What only the pipeline needs: corpus, rooms, training, scoring and reports."""
