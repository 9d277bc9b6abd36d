"""`figure` and `table`: each paper's exhibits in order, the walkthrough's pictures, their style and output folders."""
