"""Find toolchains, and compile with them. Nothing here knows how a port was made."""
