"""The accuracy gate: measures hanenc on pinned text that the model did not learn from, and holds it to floors."""
