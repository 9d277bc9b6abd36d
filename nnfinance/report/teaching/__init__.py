"""The walkthrough's pictures, and the made-up examples that they show."""
