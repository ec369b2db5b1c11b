"""The paper's robots: Pololu 3pis, commanded over XBee radios."""
