"""JSON Lines, CSV and Parquet, as rows with one field that is a document. They go a batch at a time."""
