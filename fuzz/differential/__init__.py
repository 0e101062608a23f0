"""Compare `dse` with opt's, on modules that the host cannot run."""
