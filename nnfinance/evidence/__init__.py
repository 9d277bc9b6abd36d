"""`reproduce`: other readings and periods, the verdicts on the papers' claims, and the report."""
