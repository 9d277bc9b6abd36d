"""SVR's dual by Newton's method, for long series and for what `svr.solve_dual` leaves unfinished. See solver.py."""
