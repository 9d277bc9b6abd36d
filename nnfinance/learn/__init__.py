"""One list of the equations with example arguments, and the table of derivatives and exercises made from it."""
