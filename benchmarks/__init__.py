"""optpy beside opt. `make bench` runs it all; `make bench BENCH=speed` one part."""
