"""The paper's CNN, and any other network that regresses a delay from its matrix."""
