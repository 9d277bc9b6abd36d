"""What a student runs on the equations: `gradcheck` (in diagnosis/), `exercises` and `notebook`."""
